"""One smooth hill and valley: cheap to place, but neighbouring exits look alike."""

import math

from ahc022.solver.board import Ints
from ahc022.solver.clock import Clock
from ahc022.solver.params import Settings, number
from ahc022.solver.patterns._classic import hill, stretched
from ahc022.solver.rules import Layout

HEIGHT = number(
    "gradient_height",
    20.0,
    0.1,
    1000,
    "from valley to hilltop, in units of √(S·L)",
    tune=(10, 40),
    log=True,
    parts=("gradient",),
)


def make(layout: Layout, settings: Settings, clock: Clock) -> Ints:
    return stretched(hill(layout), settings[HEIGHT] * math.sqrt(layout.S * layout.L))
