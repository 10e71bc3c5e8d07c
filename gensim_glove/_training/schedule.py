"""The order in which an epoch visits the P x P blocks.

It is a series of rounds. In each, the words of stripe r meet the contexts of stripe r XOR an offset, so the blocks of a
round share nothing. Where words are their own contexts, an offset takes two rounds, one for each direction.

The offsets' low bits change slowest. Hence, for a small power of two G, many rounds in a row pair each group of
stripes (equal modulo G) with one other group, which lets a cluster run them as one task. But groups that see only each
other for long drift away from the rest, so an epoch goes through the low bits in several laps.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from gensim_glove._counts.shape import Shape
from gensim_glove._kernel import TASK

Round = tuple[NDArray[np.int64], NDArray[np.int64]]  # The stripes of its words, and of their contexts.
N_LAPS = 4  # In training. One costs three points on analogies.


def list_tasks(shape: Shape, shuffles: Iterable[int], n_laps: int = 1) -> NDArray[np.void]:
    """The blocks of a pass for each shuffle. Slab r has stripe r; contexts of their own are in slab P + r."""
    n_stripes, passes, n_rounds = shape.n_stripes, [], 0
    for shuffle in shuffles:
        words, contexts = zip(*_rounds(shape, shuffle, min(n_laps, n_stripes)))
        tasks = np.zeros(n_stripes**2, TASK)
        tasks["round"] = np.repeat(n_rounds + np.arange(len(words)), [len(stripes) for stripes in words])
        tasks["stripe"], tasks["block"] = np.concatenate(words), np.concatenate(contexts)
        tasks["word_slab"], tasks["context_slab"] = tasks["stripe"], tasks["block"] + n_stripes * (not shape.is_tied)
        tasks["seed"] = shuffle + (tasks["stripe"] * n_stripes + tasks["block"]).astype(np.int64)
        passes.append(tasks)
        n_rounds += len(words)
    return np.concatenate(passes)


def _rounds(shape: Shape, shuffle: int, n_laps: int) -> Iterator[Round]:
    stripes, n_low = np.arange(shape.n_stripes), shape.n_stripes // n_laps
    # The paper's model scores a point lower if mirrored blocks share a round. Under this permutation they seldom do,
    # and low bits depend on low bits alone, so groups stay together.
    contexts = (stripes * ((shuffle >> 40) % 4096 | 1) + (shuffle >> 46) % 4096) % shape.n_stripes
    for lap in range(n_laps):
        order = (shuffle >> 5 * (lap % 8)) % n_low  # Each lap takes other bits of the shuffle.
        high = (lap ^ shuffle >> 56) % n_laps * n_low
        offsets = [high + (low ^ order) for low in _bit_reversed(n_low)]
        if not shape.is_tied:
            yield from ((stripes, contexts[stripes ^ offset]) for offset in offsets)
            continue
        # The lowest bit of an offset tells the two stripes of a pair apart, whatever the groups.
        for bit, alike in groupby(offsets, lambda offset: offset & -offset):
            halves, alike_offsets = [stripes[stripes & bit == side] for side in sorted({0, bit})], list(alike)
            for half in halves[:: 1 if shuffle >> 55 & 1 else -1]:
                yield from ((half, half ^ offset) for offset in alike_offsets)


@cache
def _bit_reversed(n: int) -> list[int]:
    return [0] if n == 1 else [2 * high + low for low in (0, 1) for high in _bit_reversed(n // 2)]
