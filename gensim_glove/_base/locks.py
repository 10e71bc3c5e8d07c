"""A lock on a file, which the system takes back when its process ends in any way."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from gensim_glove._base.advice import advise

CHECKPOINT_LOCK = "train.lock"


@contextmanager
def holding(path: Path, refusal: str) -> Iterator[None]:
    """Make and lock `path` for the block. If another process or thread has it, raise a RuntimeError at once."""
    from filelock import FileLock, Timeout  # Only runs with a checkpoint need wait for it.

    with ExitStack() as stack:
        try:
            # The fallback is a lock that a crash would leave behind.
            stack.enter_context(FileLock(path, blocking=False, fallback_to_soft=False))
            stack.callback(_remove, path)
        except Timeout:
            raise RuntimeError(refusal) from None
        except OSError as error:  # Some network file systems have no locks, and a folder may be read-only.
            advise(f"Cannot lock {path} ({error.strerror}). Let no other run use its folder.")
        yield


def _remove(path: Path) -> None:
    with suppress(OSError):  # Windows refuses, but there filelock removes it.
        path.unlink()
