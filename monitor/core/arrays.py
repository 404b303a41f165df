"""NumPy, imported on first use, and short names for its array types.

Loading a configuration loads every metric's module. With this `np`, a command that computes nothing
doesn't wait for NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["Floats", "Indexes", "Integers", "Mask", "np"]


class _NumPy:
    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(import_module("numpy"), name))
        return found


if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Floats = NDArray[np.float64]
    Integers = NDArray[np.int64]
    Indexes = NDArray[np.intp]
    Mask = NDArray[np.bool_]
else:
    np = _NumPy()
    Floats = Integers = Indexes = Mask = Any
