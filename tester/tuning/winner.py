"""The values to use, and what each parameter does to them.

The winner need not have been played. It rests on all the games, so no trial's luck can make it.
"""

from collections.abc import Sequence
from types import MappingProxyType
from typing import Literal, NamedTuple

import numpy as np

from ahc022.solver.table import Value
from ahc022.tester.stats import Floats
from ahc022.tester.tuning import Values
from ahc022.tester.tuning.cube import distinct
from ahc022.tester.tuning.gaussian_process import features
from ahc022.tester.tuning.model import SurrogateModel
from ahc022.tester.tuning.policy import along_the_edge
from ahc022.tester.tuning.slopes import Depends, FormulaCurve

CAUTION = 1.0
"""The winner is judged this many standard deviations low, to keep it where games were played."""
POOL, GENERATIONS = 40, 30
REACHES = (None, None, 0.03)
NEGLIGIBLE = 0.1
"""A change that gains less than this many of its standard deviations is not made."""
CLEAR = 3.0
EDGE = 0.05
CURVE_POINTS = 21


class ParameterEffect(NamedTuple):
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
    """The best values, or none if the baseline won. `gain` is the model's hopeful estimate.

    slowest: the share of the time limit that its slowest case should take, if timeouts are near.
    """

    values: Values = MappingProxyType({})
    gain: float = 0.0
    effects: Sequence[ParameterEffect] = ()
    slowest: float | None = None
    formulas: Sequence[FormulaCurve] = ()


def choose_winner(model: SurrogateModel, depends: Depends, retreat: float = 0) -> Winner:
    """`retreat` keeps it further from the points at which games fail, as in `keep_further`."""
    point, baseline, summary = _best_point(model), model.cube.space.baseline(), model.summary
    if retreat:
        model.keep_further(point, retreat)
        point = _best_point(model)
    values, gain = model.cube.values(point), model.gain(point)
    values |= depends.formulas(model.cube, values, model.slopes)
    doubt = 0 if model.knows_baseline else 2 * np.sqrt(summary.variance / max(1, summary.counts[0]))
    if gain + doubt <= 0 or values == baseline:
        return Winner(effects=_effects(model, model.points[0]) if model.knows_baseline else ())
    return Winner(
        values, gain, _effects(model, point), model.slowest(point), depends.curves(values)
    )


def _best_point(model: SurrogateModel) -> Floats:
    cube, point = model.cube, along_the_edge(model, _evolved(model), sparing=True)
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
    if model.lies_past_failures(point) and len(played := cube.legal(model.scored)):
        return played[model.worth(played, CAUTION).argmax()]
    return point


def _evolved(model: SurrogateModel) -> Floats:
    """The best point, by differential evolution from the played ones. It can follow an edge."""
    cube, rng = model.cube, np.random.default_rng(0)
    pool = cube.legal(model.points)
    for _ in range(GENERATIONS):
        pool = pool[np.argsort(-model.worth(pool, CAUTION))[:POOL]]
        first, second, third = pool[rng.integers(len(pool), size=(3, 2 * POOL))]
        moved = first + rng.random((2 * POOL, 1)) * np.nan_to_num(second - third)
        moved[:, [*cube.choices]] = first[:, [*cube.choices]]
        widths, shares = 0.2 * rng.random(POOL) ** 3, np.full(POOL, 1.5 / len(cube.names))
        moved[:POOL] = cube.around(moved[:POOL], widths, shares, rng)
        pool = distinct(np.vstack([pool, cube.legal(moved)]))
    return pool[model.worth(pool, CAUTION).argmax()]


def _effects(model: SurrogateModel, point: Floats) -> list[ParameterEffect]:
    """The effect of each parameter at a point, with the largest first."""
    cube, found = model.cube, []
    for column in np.flatnonzero(~np.isnan(point)).tolist():
        line = cube.line(point, column)
        if column in cube.axes:
            line = line[:: (len(line) - 1) // (CURVE_POINTS - 1)]
        line = distinct(np.vstack([point, cube.legal(line)]))
        losses, doubts = _losses(model, line)
        losses[1:] -= np.minimum(0, model.misses(line[1:], column) - model.misses(line[:1], column))
        mattered = bool(np.any(losses > CLEAR * doubts + 1e-2))
        edge: Literal["low", "high"] | None = None
        if mattered and column in cube.axes and not EDGE < point[column] < 1 - EDGE:
            edge = "low" if point[column] < 0.5 else "high"
        curve = [
            (cube.value(column, line[row, column]), float(0 - losses[row] * model.unit))
            for row in np.argsort(line[:, column])
        ]
        value, effect = cube.value(column, point[column]), float(losses.max() * model.unit)
        found.append(ParameterEffect(cube.names[column], value, effect, mattered, edge, curve))
    return sorted(found, key=lambda each: (not each.mattered, -each.effect))


def _losses(model: SurrogateModel, points: Floats, caution: float = 0.0) -> tuple[Floats, Floats]:
    """How far each point is below the first, and the standard deviation of that."""
    worth = model.worth(points, caution)
    covariance = model.score.covariance(features(model.cube, points))
    variances = np.diag(covariance) + covariance[0, 0] - 2 * covariance[0]
    return worth[0] - worth, np.sqrt(np.maximum(0, variances))
