import numpy as np
from numpy.typing import NDArray

FEWEST_WORDS: int
LOOK_AHEAD: int
PASSAGE: np.dtype[np.void]

def list_passages(ids: NDArray[np.int32], index_of: NDArray[np.int32], n_own: int) -> NDArray[np.void]: ...
