"""Tidying up when the process is told to end, which unlike Ctrl-C runs no `finally` block."""

import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

_TERMINATING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@dataclass
class _Handler:
    action: Callable[[], None]
    previous: Any
    process: int

    def __call__(self, number: int, _frame: Any) -> None:
        if os.getpid() == self.process:  # A forked child inherits the handler, but not the work.
            self.action()
        signal.signal(number, self.previous)
        signal.raise_signal(number)
        raise SystemExit(128 + number)  # A container's first process survives the signal.


def before_termination(action: Callable[[], None]) -> AbstractContextManager[None]:
    """If a signal ends the process during the block, call `action` first. A program's own handler stays in charge."""
    handlers = _replaceable(_TERMINATING).items()
    ours = {number: old for number, old in handlers if old is signal.SIG_DFL or isinstance(old, _Handler)}
    return _handling({number: _Handler(action, old, os.getpid()) for number, old in ours.items()})


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Put off Ctrl-C and termination until the end of the block."""
    with ExitStack() as afterwards:

        def put_off(number: int, _frame: Any) -> None:
            afterwards.callback(signal.raise_signal, number)

        with _handling(dict.fromkeys(_replaceable([signal.SIGINT, *_TERMINATING]), put_off)):
            yield


def _replaceable(numbers: Iterable[int]) -> dict[int, Any]:
    """The present handlers. Only the main thread can set one, and one that C code has set could not be put back."""
    is_main = threading.current_thread() is threading.main_thread()
    return {number: old for number in numbers if is_main and (old := signal.getsignal(number)) is not None}


@contextmanager
def _handling(handlers: dict[int, Any]) -> Iterator[None]:
    with ExitStack() as restore:
        for number, handler in handlers.items():
            restore.callback(signal.signal, number, signal.getsignal(number))
            signal.signal(number, handler)
        yield
