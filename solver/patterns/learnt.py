"""A field learnt ahead for such an L, N and S, turned and slid to suit the exits."""

import numpy as np

from ahc022.solver import atlas
from ahc022.solver.board import Floats, Ints, distances
from ahc022.solver.clock import Clock
from ahc022.solver.design import charges_of
from ahc022.solver.params import Settings, number
from ahc022.solver.rules import Layout

TRAVEL_POWER = number(
    "travel_power", 0.5, 0.05, 3, "power of an exit's distance in placing the field",
    tune=(0.2, 1.2), parts=("learnt", "ripples"),
)  # fmt: skip


def make(layout: Layout, settings: Settings, clock: Clock) -> Ints:
    return place(atlas.look_up(layout), layout, settings)


def place(field: Ints, layout: Layout, settings: Settings) -> Ints:
    """The turn, flip and shift that bring the cells that readings aim at nearest to the exits.

    Those cells are the ones that readings pull hardest on, so they hold the most charge.
    """
    remoteness = (distances(layout) ** settings[TRAVEL_POWER]).sum(axis=0)
    turns = [np.rot90(side, k) for side in (field, field.T) for k in range(4)]
    travel = np.array([_correlate(remoteness, _aims(turn)) for turn in turns])
    turn, y, x = np.unravel_index(travel.round(3).argmin(), travel.shape)
    return np.roll(turns[turn], (y, x), (0, 1))


def _aims(field: Ints) -> Floats:
    charge = charges_of(field.astype(float)) * (field >= 0.9 * field.max())
    return charge / max(charge.sum(), 1)


def _correlate(a: Floats, b: Floats) -> Floats:
    """result[shift] = Σ a · roll(b, shift)"""
    return np.fft.irfft2(np.fft.rfft2(a) * np.fft.rfft2(b).conj(), a.shape)
