from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import NDArray

class WordTable:
    n_words: int
    def tokenize(self, text: bytes, *, packed: bool) -> NDArray[np.int32]: ...
    def absorb(self, other: WordTable, ids: NDArray[np.int32]) -> int: ...
    def check_utf8(self) -> None: ...
    def counts(self) -> NDArray[np.int64]: ...
    def keys(self, ids: NDArray[np.int64], objects: list[Hashable]) -> list[Hashable]: ...

class Packer:
    objects: list[Hashable]
    def add(self, sentence: Iterable[Hashable]) -> int: ...
    def take(self) -> bytes: ...

def select(
    ids: NDArray[np.int32],
    index_of: NDArray[np.int32],
    keep: NDArray[np.uint32],
    position: int,
    before: int,
    after: int,
    indices: NDArray[np.int32],
    neighbours: NDArray[np.uint32],
) -> tuple[int, int]: ...
