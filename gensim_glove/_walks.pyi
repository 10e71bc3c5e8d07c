import numpy as np
from numpy.typing import NDArray

def walk(
    starts: NDArray[np.int64],
    targets: NDArray[np.int32],
    weights: NDArray[np.float64],
    bounds: NDArray[np.float64],
    going_on: NDArray[np.float64],
    step_weights: NDArray[np.float64],
    edges: NDArray[np.int64],
    n_walks: int,
    seed: int,
    ends: NDArray[np.int64],
    visited: NDArray[np.int32],
    amounts: NDArray[np.float64],
) -> int: ...
