"""Keys as Python's own values. It needs no gensim, so that a cluster's workers start faster."""

from typing import Any

import numpy as np


def plain_key(key: Any) -> Any:
    """An equal key without NumPy's scalars, which are spelled otherwise and compare with tuples as arrays do."""
    if type(key) is tuple:
        return tuple(map(plain_key, key))
    return key.item() if isinstance(key, np.number | np.bool_ | np.str_) else key
