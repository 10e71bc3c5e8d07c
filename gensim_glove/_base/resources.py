"""What a job may use: threads, memory and a temporary folder."""

import os
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

import psutil

from gensim_glove._base import checks
from gensim_glove._base.files import PathLike

MIN_MEMORY = 1_000_000
_CGROUP_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"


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
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def available_memory() -> int:
    """Bytes that this process can still take, within its container's limit and `ulimit -v`."""
    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available]
    for file in map(Path, _CGROUP_LIMITS):
        if file.exists() and (limit := file.read_text().strip()).isdigit():
            room.append(int(limit) - used.rss)
    if hasattr(psutil, "RLIMIT_AS") and (address_space := process.rlimit(psutil.RLIMIT_AS)[0]) >= 0:
        room.append(address_space - used.vms)
    return max(min(room), 0)


def parse_memory(memory: int | str) -> int:
    match = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*([kmgt]?)(i?)b?\s*", str(memory), re.IGNORECASE)
    if match is None:
        raise ValueError(f"memory must be a number of bytes or a size such as '2GB' or '512MiB', not {memory!r}.")
    amount, prefix, binary = match.groups()
    n_bytes = int(float(amount) * (1024 if binary else 1000) ** " kmgt".index(prefix.lower() or " "))
    if n_bytes < MIN_MEMORY:
        raise ValueError(f"memory={memory!r} is only {n_bytes} bytes. Allow at least '1MB'.")
    return n_bytes
