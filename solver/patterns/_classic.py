"""What the classic patterns share.

Their heights are set in units of √S. Placement costs height², and the readings cost (S/height)²
on top of a fixed part, so the sum is least at a height in proportion to √S.
"""

import numpy as np

from ahc022.solver.board import Floats, Ints, hub
from ahc022.solver.rules import MAX_TEMPERATURE, Layout


def stretched(shape: Floats, span: float) -> Ints:
    """A shape that runs from 0 to 1, as a field of this span, as far from clipping as can be."""
    span = min(max(span, 1), MAX_TEMPERATURE)
    return np.rint(shape * span).astype(np.int64) + (MAX_TEMPERATURE - round(span)) // 2


def at_hub(shape: Floats, layout: Layout) -> Floats:
    """The shape, slid round the torus so that its cell (0, 0) lies on the hub."""
    return np.roll(shape, hub(layout), axis=(0, 1))


def hill(layout: Layout) -> Floats:
    """1 at the hub, falling smoothly to 0 on the far side of the torus."""
    wave = (1 + np.cos(2 * np.pi * np.arange(layout.L) / layout.L)) / 4
    return at_hub(np.add.outer(wave, wave), layout)
