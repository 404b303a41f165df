"""Short names for NumPy's array types."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

Integers = NDArray[np.int64]

Indexes = NDArray[np.intp]

Mask = NDArray[np.bool_]
