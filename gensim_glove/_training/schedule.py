"""The order in which an epoch visits the P x P blocks.

In each of P rounds, word stripe r meets context stripe r XOR an offset, so the blocks of a round share nothing.
The offsets' low bits change slowest. Hence, for any power of two G, P / G rounds in a row pair each group of
stripes (equal modulo G) with one other group, which lets a cluster run them as G tasks.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from gensim_glove._kernel import TASK


def list_tasks(n_stripes: int, shuffle: int) -> NDArray[np.void]:
    """An epoch's blocks in their order. Slab r has the words of stripe r, and slab P + r its contexts."""
    tasks = np.zeros(n_stripes**2, TASK)
    tasks["round"], tasks["stripe"] = np.divmod(np.arange(len(tasks)), n_stripes)
    offsets = np.array(_bit_reversed(n_stripes)) ^ shuffle % n_stripes
    tasks["block"] = tasks["stripe"] ^ offsets[tasks["round"]]
    tasks["word_slab"], tasks["context_slab"] = tasks["stripe"], n_stripes + tasks["block"]
    tasks["seed"] = shuffle + (tasks["stripe"] * n_stripes + tasks["block"]).astype(np.int64)
    tasks["fresh"] = tasks["round"] == 0
    return tasks


@cache
def _bit_reversed(n: int) -> list[int]:
    return [0] if n == 1 else [2 * high + low for low in (0, 1) for high in _bit_reversed(n // 2)]
