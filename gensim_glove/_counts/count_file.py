"""The file that `Cooccurrence.save` writes."""

import ast
import json
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.archive import Archive, write_archive
from gensim_glove._base.files import PathLike
from gensim_glove._base.plain_keys import plain_key
from gensim_glove._base.resources import Resources
from gensim_glove._counts.record import Counts
from gensim_glove._counts.stripes import Rows, Stripe
from gensim_glove._migrations import stored_counts

_PARTS = "starts", "columns", "counts"
_HEADER = "settings", "n_tokens", "n_sentences", "n_neighbours", "factor", "is_partial"
_KIND, _VERSION = "counts", 4


def write_counts(path: PathLike, counts: Counts) -> None:
    spelled = spell_keys(counts.keys)

    def arrays() -> Iterator[tuple[str, NDArray[Any]]]:
        yield "keys", spelled
        yield "frequencies", counts.frequencies
        for number, stripe in enumerate(counts.stripes):
            rows = stripe.load()
            for prefix, part in ("", rows), ("neighbour_", rows.neighbours):
                yield from ((f"{prefix}{name}/{number}", getattr(part, name)) for name in _PARTS if part is not None)

    header = {"n_stripes": len(counts.stripes)} | {name: getattr(counts, name) for name in _HEADER}
    write_archive(path, _KIND, _VERSION, header, arrays())


def read_counts(path: PathLike, resources: Resources, rare_words: bool) -> Counts:
    archive = Archive(path, _KIND, _VERSION)
    counts = _read(archive, "", archive.header, resources)
    rare = stored_counts.rare_words_in(archive.header) if rare_words else None
    return counts if rare is None else counts.plus(_read(archive, *rare, resources))


def _read(archive: Archive, folder: str, header: dict[str, Any], resources: Resources) -> Counts:
    def read_rows(prefix: str, number: int, neighbours: Rows | None = None) -> Rows:
        starts, columns, counts = (archive[f"{folder}{prefix}{name}/{number}"] for name in _PARTS)
        return Rows(starts[:], columns, counts, neighbours)

    header = stored_counts.upgraded(header)
    stripes: list[Stripe] = [
        read_rows("", number, read_rows("neighbour_", number) if header["n_neighbours"] else None)
        for number in range(header.pop("n_stripes"))
    ]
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
