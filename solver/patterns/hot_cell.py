"""One hot cell at the hub, and the rest cold."""

import math

import numpy as np

from ahc022.solver.board import Ints, hub
from ahc022.solver.clock import Clock
from ahc022.solver.params import Settings, number
from ahc022.solver.patterns._classic import stretched
from ahc022.solver.rules import Layout

HEIGHT = number(
    "hot_height",
    45.0,
    0.1,
    1000,
    "of the hot cell over the rest, in units of √S; the field caps it at 1000 degrees",
    tune=(15, 80),
    log=True,
    parts=("hot-cell",),
)


def make(layout: Layout, settings: Settings, clock: Clock) -> Ints:
    shape = np.zeros((layout.L, layout.L))
    shape[hub(layout)] = 1
    return stretched(shape, settings[HEIGHT] * math.sqrt(layout.S))
