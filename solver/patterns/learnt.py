"""A field learnt ahead for such an L, N and S, turned and slid to suit the exits."""

import numpy as np

from ahc022.solver import atlas
from ahc022.solver.board import Floats, Ints, distances
from ahc022.solver.clock import Clock
from ahc022.solver.design import charges_of
from ahc022.solver.params import Settings
from ahc022.solver.rules import Layout


def make(layout: Layout, settings: Settings, clock: Clock) -> Ints:
    field = atlas.look_up(layout)
    turns = np.array([np.rot90(side, k) for side in (field, field.T) for k in range(4)])
    turn, y, x = best_place(turns, layout)
    return np.roll(turns[turn], (y, x), (0, 1))


def best_place(fields: Floats | Ints, layout: Layout) -> tuple[int, int, int]:
    """Which field, and what shift of it, bring the cells that readings aim at nearest the exits.

    Those cells are the hottest, weighed by their charge.
    """
    aims = np.array([charges_of(1.0 * field) * (field >= 0.9 * field.max()) for field in fields])
    way = remoteness(layout).sum(axis=0)
    travel = np.fft.irfft2(np.fft.rfft2(way) * np.fft.rfft2(aims).conj(), way.shape)
    # Rounded, so that ties fall the same way in every numpy.
    field, y, x = np.unravel_index(travel.round().argmin(), travel.shape)
    return int(field), int(y), int(x)


def remoteness(layout: Layout) -> Floats:
    """[j, y, x]: what exit j adds to a game with its peak at (y, x): the root of the distance."""
    return np.sqrt(distances(layout))
