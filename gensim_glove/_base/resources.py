"""What a job may use: threads, memory and a temporary folder."""

import os
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import joblib
import psutil

from gensim_glove._base import checks
from gensim_glove._base.files import PathLike

MIN_MEMORY = 1_000_000
_OWN_CGROUPS = Path("/proc/self/cgroup")
_CGROUP_ROOT = Path("/sys/fs/cgroup")
_LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}  # By controller: cgroup versions 2 and 1.


@dataclass(frozen=True)
class Resources:
    """None of these changes a result."""

    workers: int
    memory: int
    temp_dir: str
    progress: bool

    @classmethod
    def check(
        cls,
        workers: int | None = None,
        memory: int | str | None = None,
        temp_dir: PathLike | None = None,
        progress: bool = False,
    ) -> "Resources":
        folder = tempfile.gettempdir() if temp_dir is None else os.fspath(temp_dir)
        if not os.path.isdir(folder):
            raise FileNotFoundError(f"temp_dir={folder!r} is not a folder. Create it, or name another.")
        return cls(
            workers=usable_cores() if workers is None else checks.integer("workers", workers),
            memory=max(available_memory() // 2, MIN_MEMORY) if memory is None else parse_memory(memory),
            temp_dir=folder,
            progress=bool(progress),
        )


def usable_cores() -> int:
    """Within the affinity of this process and the quota of its container."""
    return joblib.cpu_count()


def available_memory() -> int:
    """Bytes that this process can still take, within the limit of its container or job, and `ulimit -v`."""
    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available, *(limit - used.rss for limit in _cgroup_limits())]
    if hasattr(psutil, "RLIMIT_AS") and (address_space := process.rlimit(psutil.RLIMIT_AS)[0]) >= 0:
        room.append(address_space - used.vms)
    return max(min(room), 0)


def _cgroup_limits() -> Iterator[int]:
    """A container sets its limit on the root group; Slurm and systemd set theirs further down."""
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else ():
        _, controllers, name = line.split(":", 2)
        for controller in _LIMIT_FILES.keys() & controllers.split(","):
            group = Path(name.lstrip("/"))
            for folder in group, *group.parents:
                file = _CGROUP_ROOT / controller / folder / _LIMIT_FILES[controller]
                if os.access(file, os.R_OK) and (limit := file.read_text().strip()).isdigit():
                    yield int(limit)


def parse_memory(memory: int | str) -> int:
    match = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*([kmgt]?)(i?)b?\s*", str(memory), re.IGNORECASE)
    if match is None:
        raise ValueError(f"memory must be a number of bytes or a size such as '2GB' or '512MiB', not {memory!r}.")
    amount, prefix, binary = match.groups()
    n_bytes = int(float(amount) * (1024 if binary else 1000) ** " kmgt".index(prefix.lower() or " "))
    if n_bytes < MIN_MEMORY:
        raise ValueError(f"memory={memory!r} is only {n_bytes} bytes. Allow at least '1MB'.")
    return n_bytes
