"""The problem statement's sample: exit j gets 10·j, and every other cell 0."""

import numpy as np

from ahc022.solver.board import Ints
from ahc022.solver.clock import Clock
from ahc022.solver.params import Settings
from ahc022.solver.rules import Layout


def make(layout: Layout, settings: Settings, clock: Clock) -> Ints:
    field = np.zeros((layout.L, layout.L), np.int64)
    for j, cell in enumerate(layout.exits):
        field[cell] = 10 * j
    return field
