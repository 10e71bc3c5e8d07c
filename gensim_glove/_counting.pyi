import numpy as np
from numpy.typing import NDArray

CELL: np.dtype[np.void]

class Segment:
    n_words: int
    nbytes: int
    def __init__(self, tokens: NDArray[np.int32], n_carried: int, n_words: int) -> None: ...

class StripeCounter:
    def __init__(
        self,
        segments: list[Segment],
        runs: list[NDArray[np.uint8]],
        *,
        stripe: int,
        n_stripes: int,
        n_words: int,
        increments: NDArray[np.uint64],
        symmetric: bool,
        stop: bytearray,
    ) -> None: ...
    def to_rows(self, unit: float) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float64]]: ...
    def to_run(self) -> NDArray[np.uint8]: ...

def to_blocks(
    starts: NDArray[np.int64], columns: NDArray[np.int32], counts: NDArray[np.float64], n_words: int, stripe_bits: int
) -> tuple[NDArray[np.void], NDArray[np.int64]]: ...
