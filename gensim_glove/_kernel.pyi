from typing import Any

import numpy as np
from numpy.typing import NDArray

ROW_PADDING: int
MAX_ZERO_PAIRS: int

def variants() -> list[str]: ...

class Side:
    def __init__(
        self,
        rows: NDArray[np.float32],
        scalars: NDArray[np.float32],
        controls: NDArray[np.float32] | None = None,
        anchors: NDArray[np.float32] | None = None,
    ) -> None: ...

class Kernel:
    def __init__(self, words: Side, contexts: Side, variant: str, settings: dict[str, Any]) -> None: ...
    def fit_block(
        self,
        cells: NDArray[np.void],
        weights: NDArray[np.float32] | None,
        word_stripe: int,
        context_stripe: int,
        seed: int,
        fresh: bool,
    ) -> tuple[float, float, float]: ...
