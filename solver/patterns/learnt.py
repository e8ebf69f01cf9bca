"""A field learnt ahead for such an L, N and S, turned and slid to suit the exits."""

import numpy as np

from ahc022.solver import atlas
from ahc022.solver.board import Floats, Ints, distances
from ahc022.solver.clock import Clock
from ahc022.solver.design import charges_of
from ahc022.solver.params import Settings
from ahc022.solver.rules import Layout

UNLIKE = 0.3  # two placings count as different if they differ by this share of the variance
LOOKED_AT = 300  # placings, in the search for different ones


def make(layout: Layout, settings: Settings, clock: Clock) -> Ints:
    return placings(atlas.look_up(layout), layout, 1)[0]


def placings(field: Ints, layout: Layout, count: int) -> list[Ints]:
    """Up to `count` different ways to turn and slide a field, with the least travel first."""
    turns = np.array([np.rot90(side, k) for side in (field, field.T) for k in range(4)])
    ways = travel(turns, layout)
    found: list[Ints] = []
    for place in ways.argsort(axis=None, kind="stable")[:LOOKED_AT]:
        turn, y, x = np.unravel_index(place, ways.shape)
        placed = np.roll(turns[turn], (y, x), (0, 1))
        if all(((placed - other) ** 2).mean() > UNLIKE * field.var() for other in found):
            found.append(placed)
        if len(found) == count:
            break
    return found


def travel(fields: Floats | Ints, layout: Layout) -> Floats:
    """[field, y, x]: how far the exits are from the cells that readings aim at, after that shift.

    Those cells are the hottest, weighed by their charge.
    """
    aims = np.array([charges_of(1.0 * field) * (field >= 0.9 * field.max()) for field in fields])
    way = remoteness(layout).sum(axis=0)
    # Rounded, so that ties fall the same way in every numpy.
    return np.fft.irfft2(np.fft.rfft2(way) * np.fft.rfft2(aims).conj(), way.shape).round()


def remoteness(layout: Layout) -> Floats:
    """[j, y, x]: what exit j adds to a game with its peak at (y, x): the root of the distance."""
    return np.sqrt(distances(layout))
