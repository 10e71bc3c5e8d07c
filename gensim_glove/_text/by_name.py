"""Pickling a tokenizer by the name that a module has for it, where pickle itself would give up."""

import sys
from pkgutil import resolve_name
from typing import Any

from gensim_glove._base.pickles import pickled_if_possible


class _Name(str):
    def __reduce__(self) -> Any:
        return resolve_name, (str(self),)


def picklable(function: Any) -> Any:
    """What to pickle in the place of a function. `jieba.lcut`, for one, is a method of an object that holds a lock.

    A name in the running script is of no use, since the next program is another.
    """
    if pickled_if_possible(function):
        return function
    owner = getattr(function, "__self__", function)
    for module_name, module in sys.modules.copy().items():
        for name, value in list(getattr(module, "__dict__", {}).items()):
            if (value is function or value is owner) and module is not sys.modules["__main__"]:
                return _Name(f"{module_name}:{name}" + ("" if value is function else f".{function.__name__}"))
    return function
