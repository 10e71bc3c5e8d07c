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

_PARTS = "starts", "columns", "counts"
_KIND, _VERSION = "counts", 2


def write_counts(
    path: PathLike, keys: list[Hashable], frequencies: NDArray[np.int64], stripes: Sequence[Stripe], **header: Any
) -> None:
    spelled = json.dumps([key if isinstance(key, str) else [_literal(key)] for key in keys]).encode()

    def arrays() -> Iterator[tuple[str, NDArray[Any]]]:
        yield "keys", np.frombuffer(spelled, np.uint8)
        yield "frequencies", frequencies
        for number, stripe in enumerate(stripes):
            rows = stripe.load()
            for prefix, part in ("", rows), ("neighbour_", rows.neighbours):
                yield from ((f"{prefix}{name}/{number}", getattr(part, name)) for name in _PARTS if part is not None)

    write_archive(path, _KIND, _VERSION, {"n_stripes": len(stripes), **header}, arrays())


def read_counts(path: PathLike) -> tuple[list[Hashable], NDArray[np.int64], list[Stripe], dict[str, Any]]:
    archive = Archive(path, _KIND, _VERSION)
    header = dict(archive.header)
    spelled = json.loads(archive["keys"][:].tobytes())
    keys = [key if isinstance(key, str) else ast.literal_eval(key[0]) for key in spelled]

    def read_rows(prefix: str, number: int, neighbours: Rows | None = None) -> Rows:
        starts, columns, counts = (archive[f"{prefix}{name}/{number}"] for name in _PARTS)
        return Rows(np.array(starts[:]), columns, counts, neighbours)  # A copy: every mapping holds a file descriptor.

    stripes: list[Stripe] = [
        read_rows("", number, read_rows("neighbour_", number) if header.get("n_neighbours") else None)
        for number in range(header.pop("n_stripes"))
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
