"""The file that `Cooccurrence.save` writes."""

import ast
import json
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.archive import Archive, write_archive
from gensim_glove._base.files import PathLike
from gensim_glove._counts.stripes import Rows, Stripe

_KIND, _VERSION = "counts", 1


def write_counts(
    path: PathLike, keys: list[Hashable], frequencies: NDArray[np.int64], stripes: Sequence[Stripe], **header: Any
) -> None:
    spelled = json.dumps([key if isinstance(key, str) else [_literal(key)] for key in keys]).encode()

    def arrays() -> Iterator[tuple[str, NDArray[Any]]]:
        yield "keys", np.frombuffer(spelled, np.uint8)
        yield "frequencies", frequencies
        for number, stripe in enumerate(stripes):
            rows = stripe.load()
            yield from ((f"{name}/{number}", getattr(rows, name)) for name in ("starts", "columns", "counts"))

    write_archive(path, _KIND, _VERSION, {"n_stripes": len(stripes), **header}, arrays())


def read_counts(path: PathLike) -> tuple[list[Hashable], NDArray[np.int64], list[Stripe], dict[str, Any]]:
    archive = Archive(path, _KIND, _VERSION)
    header = dict(archive.header)
    spelled = json.loads(archive["keys"][:].tobytes())
    keys = [key if isinstance(key, str) else ast.literal_eval(key[0]) for key in spelled]
    # Copies, because every mapping holds a file descriptor.
    stripes: list[Stripe] = [
        Rows(np.array(archive[f"starts/{n}"][:]), archive[f"columns/{n}"], archive[f"counts/{n}"])
        for n in range(header.pop("n_stripes"))
    ]
    return keys, np.array(archive["frequencies"][:]), stripes, header


def _literal(key: Hashable) -> str:
    """Python's own spelling, which unlike a pickle is safe to read."""
    literal = repr(key.item() if isinstance(key, np.generic) else key)
    try:
        if ast.literal_eval(literal) == key:
            return literal
    except (ValueError, SyntaxError):
        pass
    raise ValueError(f"The key {key!r} cannot be saved. Use strings, numbers, bytes or tuples of them.")
