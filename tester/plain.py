"""Numbers as JSON, CSV and people want them."""

import math
from typing import Any

import numpy as np


def plain(value: Any) -> Any:
    """Whole numbers become integers, and those that are not finite None."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return int(value) if value.is_integer() else value if math.isfinite(value) else None
    return value
