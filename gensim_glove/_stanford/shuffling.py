"""A uniform shuffle of more records than fit in memory."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.resources import Resources
from gensim_glove._base.scratch import Scratch

CHUNK_RECORDS = 1 << 20  # Fixed, so that the order depends on the seed alone.


def shuffled(chunks: Iterable[NDArray[np.void]], seed: int | None, resources: Resources) -> Iterator[NDArray[np.void]]:
    """Deal every record to a random one of as many hands as there are chunks, then shuffle each hand."""
    random, scratch = np.random.default_rng(seed), Scratch(resources.temp_dir, resources.memory)
    stored = [scratch.keep(chunk.take(random.permutation(len(chunk)))) for chunk in chunks]
    n_dealt = np.zeros(len(stored), dtype=np.int64)
    lengths = np.array([len(chunk) for chunk in stored])
    for n_hands_left in range(len(stored), 0, -1):
        ends = n_dealt + random.binomial(lengths - n_dealt, 1 / n_hands_left)
        hand = np.concatenate([chunk[start:end] for chunk, start, end in zip(stored, n_dealt, ends)])
        yield hand.take(random.permutation(len(hand)))
        n_dealt = ends
