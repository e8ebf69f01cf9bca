"""The values to use, and what each parameter does for them.

The winner is the model's best point, which need not have been played. No single trial's luck can
make it, since the model rests on all the games.
"""

from collections.abc import Sequence
from types import MappingProxyType
from typing import Literal, NamedTuple

import numpy as np

from ahc022.solver.table import Value
from ahc022.tester.stats import Floats
from ahc022.tester.tuning import Values
from ahc022.tester.tuning.cube import distinct
from ahc022.tester.tuning.features import features
from ahc022.tester.tuning.model import Model

CAUTION = 1.0
"""In standard deviations. It keeps the winner to where games were played."""
REACHES = (None, None, None, 0.03)
NEGLIGIBLE = 0.1
"""A change that gains less than this many of its standard deviations is not made."""
CLEAR = 3.0
EDGE = 0.05
CURVE_POINTS = 21


class Effect(NamedTuple):
    """What becomes of the winner if this parameter alone changes.

    effect: the most that is lost anywhere in its range. mattered: whether any loss is clear.
    edge: the end of its range at which it sits, if it mattered. curve: values, and their gains.
    """

    name: str
    value: Value
    effect: float
    mattered: bool
    edge: Literal["low", "high"] | None
    curve: list[tuple[Value, float]]


class Winner(NamedTuple):
    """The best values; none if the baseline won. `gain` is the model's estimate, which flatters."""

    values: Values = MappingProxyType({})
    gain: float = 0.0
    effects: Sequence[Effect] = ()


def choose_winner(model: Model) -> Winner:
    point, baseline, summary = _best_point(model), model.cube.space.baseline(), model.summary
    values, gain, effects = model.cube.values(point), model.gain(point), _effects(model, point)
    # A baseline that is no point of the space is known only by its own noisy mean.
    doubt = 0 if baseline else 2 * np.sqrt(summary.variance / max(1, summary.counts[0]))
    if gain + doubt <= 0 or values == baseline:
        return Winner(effects=effects)
    return Winner(values, gain, effects)


def _best_point(model: Model) -> Floats:
    cube = model.cube
    known = cube.legal(model.points)
    point = known[model.worth(known, CAUTION).argmax()]
    for reach in REACHES:
        for column in range(len(point)):
            line = np.vstack([point, cube.legal(cube.line(point, column, reach))])
            point = line[model.worth(line, CAUTION).argmax()]
    for column in np.flatnonzero(~np.isnan(cube.start + point)).tolist():
        unchanged = point.copy()
        unchanged[column] = cube.start[column]
        pair = np.vstack([point, cube.legal(unchanged[None])])
        losses, doubts = _losses(model, pair, CAUTION)
        if losses[-1] <= NEGLIGIBLE * doubts[-1] + 1e-3:
            point = pair[-1]
    return point


def _effects(model: Model, point: Floats) -> list[Effect]:
    """The largest first."""
    cube, found = model.cube, []
    for column in np.flatnonzero(~np.isnan(point)).tolist():
        line = cube.line(point, column)
        if column in cube.axes:
            line = line[:: (len(line) - 1) // (CURVE_POINTS - 1)]
        line = distinct(np.vstack([point, cube.legal(line)]))
        losses, doubts = _losses(model, line)
        mattered = bool(np.any(losses > CLEAR * doubts + 1e-2))
        edge: Literal["low", "high"] | None = None
        if mattered and column in cube.axes and not EDGE < point[column] < 1 - EDGE:
            edge = "low" if point[column] < 0.5 else "high"
        curve = [
            (cube.value(column, line[row, column]), float(0 - losses[row] * model.unit))
            for row in np.argsort(line[:, column])
        ]
        value, effect = cube.value(column, point[column]), float(losses.max() * model.unit)
        found.append(Effect(cube.names[column], value, effect, mattered, edge, curve))
    return sorted(found, key=lambda each: (not each.mattered, -each.effect))


def _losses(model: Model, points: Floats, caution: float = 0.0) -> tuple[Floats, Floats]:
    """How far each point is below the first, and the standard deviation of that."""
    worth = model.worth(points, caution)
    covariance = model.score.covariance(features(model.cube, points))
    variances = np.diag(covariance) + covariance[0, 0] - 2 * covariance[0]
    return worth[0] - worth, np.sqrt(np.maximum(0, variances))
