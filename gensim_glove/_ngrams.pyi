from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

N_COLUMNS: int

def hash_ngrams(
    words: Iterable[str], min_n: int, max_n: int
) -> tuple[NDArray[np.int32], NDArray[np.uint32], NDArray[np.uint8], NDArray[np.uint8]]: ...
def number_distinct(hashes: NDArray[np.uint32]) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]: ...

class RidgeSolver:
    def __init__(self, uses: csr_matrix, penalties: NDArray[np.float32]) -> None: ...
    def solve(
        self, targets: NDArray[np.float32], weights: NDArray[np.float32], diagonal: NDArray[np.float32], n_steps: int
    ) -> None: ...
    def multiply(self, matrix: csr_matrix, offset: NDArray[np.float32], out: NDArray[np.float32]) -> None: ...

def fit_own_rows(
    starts: NDArray[np.int32],
    buckets: NDArray[np.int32],
    table: NDArray[np.float32],
    own_rows: NDArray[np.float32],
    vectors: NDArray[np.float32],
) -> None: ...
