"""What a job may use: threads, memory and a temporary folder."""

import multiprocessing
import os
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import joblib
import psutil

from gensim_glove._base import checks
from gensim_glove._base.files import PathLike, expand_home

MIN_MEMORY = 1_000_000
_LEAST_WORTH_LOWERING_TO = 16_000_000  # Below this, counting slows down far more than it saves.
_OWN_CGROUPS = Path("/proc/self/cgroup")
_CGROUP_ROOT = Path("/sys/fs/cgroup")
# By controller, for cgroup versions 2 and 1: the files of the limit and the usage, and the prefix in memory.stat.
_CGROUP_NAMES = {
    "": ("memory.max", "memory.current", ""),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}


@dataclass
class Resources:
    """None of these changes a result."""

    workers: int
    memory: int
    temp_dir: str
    progress: bool
    is_memory_default: bool = False

    @classmethod
    def check(
        cls,
        workers: int | None = None,
        memory: int | str | None = None,
        temp_dir: PathLike | None = None,
        progress: bool = False,
    ) -> "Resources":
        folder = tempfile.gettempdir() if temp_dir is None else expand_home(temp_dir)
        if not os.path.isdir(folder):
            raise FileNotFoundError(f"temp_dir={folder!r} is not a folder. Create it, or name another.")
        return cls(
            workers=usable_cores() if workers is None else checks.integer("workers", workers),
            memory=max(available_memory() // 2, MIN_MEMORY) if memory is None else parse_memory(memory),
            temp_dir=folder,
            progress=bool(progress),
            is_memory_default=memory is None,
        )

    def leave_room(self, n_bytes: int) -> None:
        """Lower the default memory to half of what will be free once `n_bytes` more have been taken."""
        if self.is_memory_default:
            self.memory = min(self.memory, max((available_memory() - n_bytes) // 2, _LEAST_WORTH_LOWERING_TO))


def usable_cores() -> int:
    """Within the affinity of this process, the quota of its container, and its share of a pool of processes."""
    # joblib and Dask tell their workers their share in this variable. A user who sets it means BLAS.
    share = os.environ.get("OMP_NUM_THREADS", "") if multiprocessing.parent_process() else ""
    return min(joblib.cpu_count(), int(share)) if share.isdecimal() and int(share) else joblib.cpu_count()


def available_memory() -> int:
    """Bytes that this process can still take, within the limit of its container or job, and `ulimit -v`."""
    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available, *(limit - max(held, used.rss) for limit, held in _cgroups())]
    if hasattr(psutil, "RLIMIT_AS") and (address_space := process.rlimit(psutil.RLIMIT_AS)[0]) >= 0:
        room.append(address_space - used.vms)
    return max(min(room), 0)


def _cgroups() -> Iterator[tuple[int, int]]:
    """The limit of each group that has one, and what all its processes hold, less cached files, which give way.

    A container sets its limit on the root group; Slurm and systemd set theirs further down.
    """
    for line in _read(_OWN_CGROUPS).splitlines():
        _, controllers, name = line.split(":", 2)
        for controller in _CGROUP_NAMES.keys() & controllers.split(","):
            (limit_file, usage_file, prefix), group = _CGROUP_NAMES[controller], Path(name.lstrip("/"))
            for folder in (_CGROUP_ROOT / controller / each for each in (group, *group.parents)):
                if (limit := _read(folder / limit_file)).isdigit():
                    cached = re.findall(rf"^{prefix}(?:in)?active_file (\d+)", _read(folder / "memory.stat"), re.M)
                    usage = int(_read(folder / usage_file) or 0) if cached else 0
                    yield int(limit), usage - sum(map(int, cached))


def _read(file: Path) -> str:
    return file.read_text().strip() if os.access(file, os.R_OK) else ""


def parse_memory(memory: int | str) -> int:
    match = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*([kmgt]?)(i?)b?\s*", str(memory), re.IGNORECASE)
    if match is None:
        raise ValueError(f"memory must be a number of bytes or a size such as '2GB' or '512MiB', not {memory!r}.")
    amount, prefix, binary = match.groups()
    n_bytes = int(float(amount) * (1024 if binary else 1000) ** " kmgt".index(prefix.lower() or " "))
    if n_bytes < MIN_MEMORY:
        raise ValueError(f"memory={memory!r} is only {n_bytes} bytes. Allow at least '1MB'.")
    return n_bytes
