from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROW_PADDING: int
CYCLE: int
FIT_CELLS: int
FIT_BATCHES: int
TALLY_BATCHES: int
MULTIPLY_BATCHES: int
TASK: np.dtype[np.void]

def variants() -> list[str]: ...
def survey(slab: Any, shift: NDArray[np.float32] | None) -> NDArray[np.float32]: ...
def list_draws(masses: NDArray[np.float64]) -> NDArray[np.uint16]: ...

class Epoch:
    totals: NDArray[np.float64]
    share_done: float
    def __init__(
        self,
        slabs: Sequence[Any],
        stripes: Sequence[Any],
        tasks: NDArray[np.void],
        variant: str,
        settings: dict[str, Any],
        weighting: Callable[[NDArray[np.float32]], Any] | None,
    ) -> None: ...
    def work(self) -> None: ...
    def cancel(self) -> None: ...
