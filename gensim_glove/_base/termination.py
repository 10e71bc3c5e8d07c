"""Tidying up when the process is told to end, which unlike Ctrl-C runs no `finally` block."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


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


@contextmanager
def before_termination(action: Callable[[], None]) -> Iterator[None]:
    """If a signal ends the process during the block, call `action` first.

    A program's own handler is left in charge, and Python lets only the main thread set one.
    """
    is_main = threading.current_thread() is threading.main_thread()
    current = {number: signal.getsignal(number) for number in _SIGNALS if is_main}
    replaced = {number: old for number, old in current.items() if old is signal.SIG_DFL or isinstance(old, _Handler)}
    try:
        for number, old in replaced.items():
            signal.signal(number, _Handler(action, old, os.getpid()))
        yield
    finally:
        for number, old in replaced.items():
            signal.signal(number, old)
