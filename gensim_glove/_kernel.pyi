from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROW_PADDING: int
TASK: np.dtype[np.void]

def variants() -> list[str]: ...

class Epoch:
    totals: NDArray[np.float64]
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
