"""The file that `Cooccurrence.save` writes."""

import ast
import json
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gensim_glove import _migrations
from gensim_glove._base.archive import Archive, write_archive
from gensim_glove._base.files import PathLike
from gensim_glove._base.plain_keys import plain_key
from gensim_glove._base.resources import Resources
from gensim_glove._counts.record import Counts
from gensim_glove._counts.stripes import Rows, Stripe

_PARTS = "starts", "columns", "counts"
_HEADER = "settings", "n_tokens", "n_sentences", "n_neighbours", "factor", "min_count"
_KIND, _VERSION = "counts", 3
_BELOW = "below/"


def write_counts(path: PathLike, counts: Counts) -> None:
    parts = {"": counts} if counts.below is None else {"": counts, _BELOW: counts.below}
    spelled = {folder: spell_keys(part.keys) for folder, part in parts.items()}

    def arrays(folder: str) -> Iterator[tuple[str, NDArray[Any]]]:
        yield "keys", spelled[folder]
        yield "frequencies", parts[folder].frequencies
        for number, stripe in enumerate(parts[folder].stripes):
            rows = stripe.load()
            for prefix, part in ("", rows), ("neighbour_", rows.neighbours):
                yield from ((f"{prefix}{name}/{number}", getattr(part, name)) for name in _PARTS if part is not None)

    named = ((folder + name, array) for folder in parts for name, array in arrays(folder))
    write_archive(path, _KIND, _VERSION, _header_of(counts), named)


def read_counts(path: PathLike, resources: Resources) -> Counts:
    archive = Archive(path, _KIND, _VERSION)
    return _read(archive, "", _migrations.counts_header(archive.header), resources)


def _header_of(counts: Counts) -> dict[str, Any]:
    header = {"n_stripes": len(counts.stripes)} | {name: getattr(counts, name) for name in _HEADER}
    return header if counts.below is None else header | {"below": _header_of(counts.below)}


def _read(archive: Archive, folder: str, header: dict[str, Any], resources: Resources) -> Counts:
    def read_rows(prefix: str, number: int, neighbours: Rows | None = None) -> Rows:
        starts, columns, counts = (archive[f"{folder}{prefix}{name}/{number}"] for name in _PARTS)
        return Rows(starts[:], columns, counts, neighbours)

    stripes: list[Stripe] = [
        read_rows("", number, read_rows("neighbour_", number) if header["n_neighbours"] else None)
        for number in range(header.pop("n_stripes"))
    ]
    if "below" in header:
        header["below"] = _read(archive, _BELOW, dict(header["below"]), resources)
    return Counts(read_keys(archive, folder), archive[f"{folder}frequencies"][:], stripes, resources, **header)


def spell_keys(keys: list[Hashable]) -> NDArray[np.uint8]:
    spelled = json.dumps([key if isinstance(key, str) else [_literal(key)] for key in keys])
    return np.frombuffer(spelled.encode(), np.uint8)


def read_keys(archive: Archive, folder: str = "") -> list[Hashable]:
    spelled = json.loads(archive[f"{folder}keys"][:].tobytes())
    return [ast.literal_eval(key[0]) if isinstance(key, list) else key for key in spelled]


def _literal(key: Hashable) -> str:
    """Python's own spelling, which unlike a pickle is safe to read."""
    literal = repr(key.item() if isinstance(key, np.generic) else plain_key(key))
    try:
        if ast.literal_eval(literal) == key:
            return literal
    except (ValueError, SyntaxError):
        pass
    raise ValueError(f"The key {key!r} cannot be saved. Use strings, numbers, bytes or tuples of them.")
