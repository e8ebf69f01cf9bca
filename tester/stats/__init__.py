"""Statistics on plain arrays. Nothing here knows of runs, files or the problem."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
