"""A few large areas with cliffs between them.

The first reading finds an exit's area, and later ones find how far it is from the borders.
"""

import math

import numpy as np

from ahc022.solver.board import Floats, Ints
from ahc022.solver.clock import Clock
from ahc022.solver.params import Settings, choice, number
from ahc022.solver.patterns._classic import at_hub, stretched
from ahc022.solver.rules import Layout

PARTS = ("blocks",)
LAYOUT = choice(
    "blocks_layout",
    "tower",
    ["tower", "tower-and-pit"],
    "nested squares at the hub, alone or with a sunken copy on the far side",
    parts=PARTS,
)
TIERS = number("blocks_tiers", 4, 1, 4, "nested squares in the tower", tune=(1, 4), parts=PARTS)
SIDE = number(
    "blocks_side",
    1.5,
    0.1,
    10,
    "of the largest square, in units of √L cells; it widens as S falls below 100",
    tune=(0.7, 2.5),
    log=True,
    parts=PARTS,
)
HEIGHT = number(
    "blocks_height",
    125.0,
    0.1,
    10_000,
    "of all cliffs together, in units of √S: placement costs S times its square",
    tune=(80, 220),
    log=True,
    parts=PARTS,
)


def make(layout: Layout, settings: Settings, clock: Clock) -> Ints:
    L, tiers = layout.L, settings[TIERS]
    widening = max(1, 100 / layout.S) ** (1 / 6)  # low cliffs are cheap, so they may be longer
    side = min(settings[SIDE] * math.sqrt(L) * widening, 0.8 * L)
    shape = np.mean([_square(L, side * tier / tiers) for tier in range(1, tiers + 1)], axis=0)
    if settings[LAYOUT] == "tower-and-pit":
        shape -= np.roll(shape, (L // 2, L // 2), axis=(0, 1))
    shape = (shape - shape.min()) / np.ptp(shape)
    cliffs = math.sqrt(sum(((shape - np.roll(shape, 1, axis)) ** 2).sum() for axis in (0, 1)))
    return stretched(at_hub(shape, layout), settings[HEIGHT] * math.sqrt(layout.S) / cliffs)


def _square(L: int, side: float) -> Floats:
    """1 inside a square round cell (0, 0), and 0 outside."""
    cells = max(1, round(side))
    inside = (np.arange(L) + cells // 2) % L < cells
    return np.outer(inside, inside).astype(np.float64)
