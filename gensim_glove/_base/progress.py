"""Progress of a long stage: log lines always, and a bar on request."""

import logging
import sys
import time
from contextlib import AbstractContextManager, suppress
from typing import Any

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_LINES = 5


class Messages:
    """Standard error, which may be closed, or a pipe that nobody reads any more. That must not stop the work."""

    def write(self, text: str) -> None:
        with suppress(OSError, ValueError, AttributeError):
            sys.stderr.write(text)
            sys.stderr.flush()

    def flush(self) -> None:
        """`write` has done so."""

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.stderr, name)


class Stage(AbstractContextManager["Stage"]):
    def __init__(self, name: str, total: int | None, unit: str, show_bar: bool, done: int = 0) -> None:
        self._name, self._total, self._unit = name, total, unit
        self._done = self._done_before = done
        self._started = self._last_line = time.monotonic()
        self._bar = None
        if show_bar:
            from tqdm.auto import tqdm

            # tqdm's monitor thread would outlive the bar.
            quiet_tqdm = type("Bar", (tqdm,), {"monitor_interval": 0})
            style = {"unit": f" {unit}", "unit_scale": True, "miniters": 1, "dynamic_ncols": True}
            self._bar = quiet_tqdm(desc=name, total=total, initial=done, file=Messages(), **style)

    def __exit__(self, *exception: Any) -> None:
        if self._bar is not None:
            self._bar.close()

    def advance(self, amount: int) -> None:
        self._done += amount
        if self._bar is not None:
            self._bar.update(amount)
        now = time.monotonic()
        if now - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = now
            share = f"{self._done / self._total:.1%}" if self._total else f"{self._done} {self._unit}"
            rate = (self._done - self._done_before) / (now - self._started)
            logger.info("PROGRESS: %s at %s, %.0f %s/s", self._name, share, rate, self._unit)

    def advance_to(self, done: int) -> None:
        self.advance(done - self._done)

    def annotate(self, note: str) -> None:
        if self._bar is not None:
            self._bar.set_postfix_str(note)
