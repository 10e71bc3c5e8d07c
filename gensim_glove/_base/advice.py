"""Warnings about what is allowed, but probably not meant."""

import sys
import warnings
from typing import Any

from gensim_glove._base.text_table import printable


def advise(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn in the name of the user's own line, so that each of their calls gets to hear it."""
    frame: Any = sys._getframe()
    level = 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in ("gensim_glove", "gensim"):
        frame, level = frame.f_back, level + 1
    warnings.warn(printable(message), category, stacklevel=level)
