"""The counts among some words, and all that is known of them. `Cooccurrence` is its public face."""

import math
import zlib
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.resources import Resources
from gensim_glove._counts import triples
from gensim_glove._counts.shape import N_NEIGHBOURS, Shape, count_stripes
from gensim_glove._counts.stripes import Stripe
from gensim_glove._text.vocabulary import numbered


@dataclass(frozen=True, eq=False)
class Counts:
    keys: list[Any]
    frequencies: NDArray[np.int64]
    stripes: list[Stripe]
    resources: Resources
    settings: dict[str, Any]
    n_tokens: float  # Not rounded, so that scaling can be undone.
    n_sentences: int = 0
    n_neighbours: int = 0  # So many first words were also counted as left and right neighbours.
    factor: float = 1.0  # By which they were multiplied; of a sum, the largest.
    is_partial: bool = False  # Whether they keep their rare words only for the sake of a sum.

    @property
    def is_text(self) -> bool:
        return self.settings["source"] in ("text", "stanford")

    @property
    def text_size(self) -> float | None:
        """In tokens. Scaling counts down changes their unit, and not how much they know."""
        return self.n_tokens / self.find_unit() if self.is_text else None

    def find_unit(self) -> float:
        """What one meeting of two words adds; for a user's matrix, a typical count stands in."""
        # A factor above 1 stands for more text, as a sum does.
        return min(self.factor, 1.0) if self.is_text else triples.typical_count(self.stripes)

    def uses(self) -> dict[Hashable, int]:
        return dict(zip(self.keys, self.frequencies.tolist()))

    def is_symmetric(self) -> bool:
        known = self.settings.get("symmetric")
        return triples.is_symmetric(self.stripes, len(self.keys)) if known is None else known

    def digests(self) -> tuple[int, int]:
        """Checksums of the words with their cells, and of the neighbours."""
        sums = [zlib.crc32(repr(self.keys).encode()), 0]
        for rows in (stripe.load() for stripe in self.stripes):
            for at, part in enumerate([rows, rows.neighbours][: 1 + bool(self.n_neighbours)]):
                for array in part.starts, part.columns, part.counts:
                    sums[at] = zlib.crc32(array, sums[at])
        return sums[0], sums[1]

    def indices_in(self, key_to_index: Mapping[Hashable, int]) -> NDArray[np.int32]:
        """Of its words in another vocabulary; -1 for those that it lacks."""
        return np.array([key_to_index.get(key, -1) for key in self.keys], dtype=np.int32)

    def stripes_among(self, keys: list[Hashable], shape: Shape, resources: Resources) -> list[Stripe]:
        is_alike = len(self.stripes) == shape.n_stripes and shape.n_neighbours in (0, self.n_neighbours)
        return self.stripes if is_alike and keys == self.keys else _renumbered([self], keys, shape, resources)

    def plus(self, other: "Counts") -> "Counts":
        """Cell by cell, among the words of both. The most frequent come first."""
        totals = Counter(self.uses())
        totals.update(other.uses())
        keys = [key for key, _ in totals.most_common()]
        # Neighbours from just one part would give a false picture of the words of the other.
        n_neighbours = min(N_NEIGHBOURS, len(keys)) if self.n_neighbours and other.n_neighbours else 0
        shape = Shape(len(keys), count_stripes(len(keys)), n_neighbours=n_neighbours)
        return replace(
            self,
            keys=keys,
            frequencies=np.array([totals[key] for key in keys], np.int64),
            stripes=_renumbered([self, other], keys, shape, self.resources),
            n_tokens=self.n_tokens + other.n_tokens,
            n_sentences=self.n_sentences + other.n_sentences,
            n_neighbours=n_neighbours,
            factor=max(self.factor, other.factor),
            is_partial=self.is_partial or other.is_partial,
        )

    def times(self, factor: float) -> "Counts":
        shape = Shape(len(self.keys), len(self.stripes), n_neighbours=self.n_neighbours)
        return replace(
            self,
            frequencies=whole(factor * self.frequencies),
            stripes=_renumbered([self], self.keys, shape, self.resources, factor),
            n_tokens=factor * self.n_tokens,
            n_sentences=math.ceil(factor * self.n_sentences),
            factor=factor * self.factor,
        )


def whole(frequencies: NDArray[Any]) -> NDArray[np.int64]:
    return np.ceil(frequencies).clip(max=2**53).astype(np.int64)


def require_pairs(stripes: Sequence[Stripe]) -> None:
    if not any(stripe.n_cells for stripe in stripes):
        raise ValueError(
            "There are no co-occurring pairs: no two words of the vocabulary share a sentence. "
            "Check that each line or item is a whole sentence, or lower min_count."
        )


def _renumbered(
    parts: list[Counts], keys: list[Hashable], shape: Shape, resources: Resources, factor: float = 1
) -> list[Stripe]:
    """The sum of some counts times a factor, among these words."""
    key_to_index = numbered(keys)
    indices = [part.indices_in(key_to_index) for part in parts]

    def summed(n_neighbours: int | None) -> list[Any]:
        chunks = (triples.renumbered(part.stripes, new, n_neighbours) for part, new in zip(parts, indices))
        n_columns = n_neighbours and 2 * n_neighbours
        scaled = ((rows, columns, factor * counts) for rows, columns, counts in chain.from_iterable(chunks))
        return triples.to_stripes(scaled, len(keys), shape.n_stripes, resources, n_columns)

    if not shape.n_neighbours:
        return summed(None)
    return [replace(rows, neighbours=beside) for rows, beside in zip(summed(None), summed(shape.n_neighbours))]
