import numpy as np
from numpy.typing import NDArray

CELL: np.dtype[np.void]
BATCH: np.dtype[np.void]

_Compressed = tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float64]]

def release_free_memory() -> None: ...

class Segment:
    n_words: int
    n_stripes: int
    nbytes: int
    def __init__(
        self,
        tokens: NDArray[np.int32],
        neighbours: NDArray[np.uint32] | None,
        n_carried: int,
        n_words: int,
        stripe_bits: int,
    ) -> None: ...

class StripeCounter:
    def __init__(
        self,
        segments: list[Segment],
        runs: list[NDArray[np.uint8]],
        *,
        stripe: int,
        n_stripes: int,
        n_words: int,
        n_neighbours: int,
        increments: NDArray[np.uint64],
        symmetric: bool,
        half: bool,
        stop: bytearray,
    ) -> None: ...
    def to_rows(self) -> tuple[_Compressed, _Compressed]: ...
    def to_batches(self) -> tuple[NDArray[np.void], NDArray[np.int64], int]: ...
    def to_run(self) -> NDArray[np.uint8]: ...

class BatchBuilder:
    def __init__(self, n_words: int, n_neighbours: int, n_stripes: int) -> None: ...
    def add_rows(
        self,
        starts: NDArray[np.int64],
        columns: NDArray[np.int32],
        counts: NDArray[np.float64],
        first_column: int,
        stripe: int,
        half: bool,
    ) -> None: ...
    def finish(self) -> tuple[NDArray[np.void], NDArray[np.int64]]: ...
    def unpack(
        self, batches: NDArray[np.void], starts: NDArray[np.int64]
    ) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float32]]: ...

def to_blocks(
    starts: NDArray[np.int64],
    columns: NDArray[np.int32],
    counts: NDArray[np.float64],
    n_words: int,
    stripe_bits: int,
) -> tuple[NDArray[np.void], NDArray[np.int64]]: ...
