"""A lock on a file, which the system takes back when its process ends in any way."""

import errno
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

logger = logging.getLogger(__name__)

CHECKPOINT_LOCK = "train.lock"


@contextmanager
def holding(path: Path, refusal: str) -> Iterator[None]:
    """Make and lock `path` for the block. If another process or thread has it, raise a RuntimeError at once."""
    with ExitStack() as stack:
        try:
            while not _try_to_hold(path, stack):
                stack.close()
        except BlockingIOError:
            raise RuntimeError(refusal) from None
        except OSError as error:  # Some network file systems have no locks, and a folder may be read-only.
            logger.warning("cannot lock %s (%s); make sure that no other run uses its folder", path, error.strerror)
        yield


if sys.platform == "win32":
    import msvcrt

    def _try_to_hold(path: Path, stack: ExitStack) -> bool:
        stack.callback(_remove, path)  # Windows removes no file that anybody has open.
        descriptor = stack.enter_context(open(path, "ab")).fileno()  # noqa: SIM115
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            raise BlockingIOError(errno.EAGAIN, "locked") from None
        stack.callback(msvcrt.locking, descriptor, msvcrt.LK_UNLCK, 1)
        return True

else:
    import fcntl

    def _try_to_hold(path: Path, stack: ExitStack) -> bool:
        """False means that the last holder removed the file between its opening and its locking here."""
        descriptor = stack.enter_context(open(path, "ab")).fileno()  # noqa: SIM115
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        with suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(descriptor), path.stat()):
                stack.callback(_remove, path)  # A forked child may keep the lock, but then on a file without a name.
                return True
        return False


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
