"""The ``gensim-glove`` command."""

import io
import logging
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Any

from gensim_glove._base.progress import Messages
from gensim_glove._base.text_table import printable
from gensim_glove._cli.options import PROGRAM
from gensim_glove._cli.parser import build_parser

_MISTAKES = OSError, ValueError, TypeError, KeyError, RuntimeError, FloatingPointError, MemoryError, ImportError
_INTERRUPTED, _PIPE_CLOSED, _TERMINATED = 130, 141, 143  # As a shell reports SIGINT, SIGPIPE and SIGTERM.


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # The process is ours. Let it end by an exception, which removes unfinished files.
        argv = sys.argv[1:]
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(_TERMINATED))
    _prepare_streams()
    options = vars(build_parser(argv[:1]).parse_args(argv))
    module, function = options.pop("handler")
    _start_logging(options)
    try:
        with warnings.catch_warnings():
            say_once = cache(_say)  # And without the line of code that raised it.
            warnings.showwarning = lambda message, *_, **__: say_once(f"warning: {message}")
            import_module(f"{__name__}.overwriting").protect_inputs(options)
            getattr(import_module(f"{__name__}.{module}"), function)(**options)
        sys.stdout.flush()
    except BrokenPipeError:
        return _PIPE_CLOSED
    except KeyboardInterrupt:
        _say("interrupted")
        return _INTERRUPTED
    except _MISTAKES as error:
        message = error.args[0] if isinstance(error, KeyError) and error.args else error
        _say(f"error: {str(message) or type(error).__name__}")
        return 1
    finally:
        _drop_unread_output()
    return 0


def _prepare_streams() -> None:
    # A closed stream is None, and its number would go to the next file that is opened.
    sys.stdout, sys.stderr = (stream or open(os.devnull, "w") for stream in (sys.stdout, sys.stderr))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):  # Windows gives a file or a pipe an encoding that lacks most scripts.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")


def _drop_unread_output() -> None:
    """Otherwise Python's last flush would fail, and change the exit status."""
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _say(message: str) -> None:
    """On one line. It may quote users' words and names, which must not steer the terminal."""
    line = printable(message.replace("\n", " "))
    Messages().write(f"{PROGRAM}: {line}\n")


def _start_logging(options: dict[str, Any]) -> None:
    """Bars in a terminal, for the commands that have them, and otherwise log lines."""
    is_quiet = options.pop("quiet", False) or options.pop("verbose", 1) == 0
    if "progress" in options and options["progress"] is None:
        options["progress"] = sys.stderr.isatty() and not is_quiet
    logging.basicConfig(format="%(message)s", level=logging.ERROR)
    has_lines = not is_quiet and not options.get("progress")
    logging.getLogger("gensim_glove").setLevel(logging.INFO if has_lines else logging.WARNING)
