import numpy as np
from numpy.typing import NDArray

FEWEST_WORDS: int
LOOK_AHEAD: int
OPAQUE: np.dtype[np.void]
PASSAGE: np.dtype[np.void]

def list_passages(
    ids: NDArray[np.int32], index_of: NDArray[np.int32], n_own: int, first: int, n_buckets: int
) -> tuple[NDArray[np.void], NDArray[np.int64]]: ...
def count_copies(passages: NDArray[np.void]) -> tuple[NDArray[np.int64], NDArray[np.int64]]: ...
