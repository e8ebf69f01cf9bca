"""The points that the model picks: the next ones to play, and the winner.

The *leader* is the model's best point. Each *rival* is the best point in one draw from the model.
A trial is useful as far as it narrows the differences between the rivals and the leader. That is
seldom a trial at the leader itself: a slope shows best from points well to either side.

The *winner* need not have been played. It rests on all the games, so no trial's luck can make it.
"""

from collections.abc import Callable, Sequence
from types import MappingProxyType
from typing import Literal, NamedTuple

import numpy as np

from ahc022.solver.table import Value
from ahc022.tester.stats import Bools, Floats, Ints
from ahc022.tester.tuning import Values
from ahc022.tester.tuning.cube import distinct
from ahc022.tester.tuning.gaussian_process import features
from ahc022.tester.tuning.model import Doubt, SurrogateModel

DRAWS = 48
NEAR, WIDE, FAR = 160, 100, 60
"""There are so many candidates of each kind."""
CLIMB_WIDTHS, CLIMB_TRIES, MOST_CLIMBS = (0.15, 0.07, 0.03), 80, 4
HOPE = 1.0
"""Other peaks are sought as if they were this many standard deviations higher."""
BLIND = 0.1
"""This share of trials plays a far candidate, in case the model has missed a peak."""
DIRECT = 0.2
"""This share of trials plays a rival itself, which shows where the model is wrong."""
CAUTION = 1.0
"""The winner is judged this many standard deviations low, to keep it where games were played."""
REACHES = (None, None, None, 0.03)
NEGLIGIBLE = 0.1
"""A change that gains less than this many of its standard deviations is not made."""
CLEAR = 3.0
EDGE = 0.05
CURVE_POINTS = 21


def propose(
    model: SurrogateModel,
    earlier: Floats,
    count: int,
    games: int,
    playable: Callable[[Floats], Bools],
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """Up to `count` points for trials of that many games; and the leader, followed by its rivals.

    `earlier` is the second result of the last call.
    """
    points = _candidates(model, earlier, rng)
    rivals = model.draws(points, DRAWS, rng).argmax(axis=1)
    doubts, free = model.doubts(points, games), playable(points)
    chosen = []
    for _ in range(count if free.any() else 0):
        luck = rng.random()
        pick = rng.choice(np.arange(len(points))[-FAR:] if luck < BLIND else rivals)
        if luck > BLIND + DIRECT or not free[pick]:
            pick = np.where(free, _usefulness(doubts, rivals), -1).argmax()
        chosen.append(pick)
        for covariance, _, noise in doubts:  # as it will be after that trial
            shared = covariance[pick].copy()
            covariance -= np.outer(shared, shared / (shared[pick] + noise[pick]))
    return points[chosen], points[np.append(0, rivals)]


def _usefulness(doubts: Sequence[Doubt], rivals: Ints) -> Floats:
    """How much a trial at each point would cut the deviations of the rivals' differences."""
    variances, cuts = np.full(len(rivals), 1e-12), np.zeros((len(rivals), len(doubts[0].noise)))
    for covariance, slope, noise in doubts:
        shared = slope[rivals, None] * covariance[rivals] - slope[0] * covariance[0]
        variances += abs(
            slope[rivals] * shared[range(len(rivals)), rivals] - slope[0] * shared[:, 0]
        )
        cuts += shared**2 / (np.diag(covariance) + noise)
    return variances**-0.5 @ cuts


def _candidates(model: SurrogateModel, earlier: Floats, rng: np.random.Generator) -> Floats:
    """The points to choose from, with the leader first and the far points last.

    Another choice or another peak looks poor until the numbers are set to suit it. So those are
    climbed too. Near points move few parameters or many; wide ones move most of them, further.
    """
    cube = model.cube
    known = np.vstack([earlier, cube.legal(model.points)])
    leader = _climbed(model, known[model.worth(known).argmax()], 0, False, rng)
    far = distinct(cube.legal(cube.anywhere(5 * FAR, rng)))
    far = far[np.argsort(-model.worth(far, -2 * HOPE))[:FAR]]
    lines = (cube.legal(cube.line(leader, column)) for column in cube.choices)
    starts = rng.permutation(distinct(np.vstack([leader, *lines, far[:1]]))[1:])[:MOST_CLIMBS]
    others = np.vstack([leader, *(_climbed(model, start, -HOPE, True, rng) for start in starts)])

    def between(low: float, high: float, count: int) -> Floats:
        return low * (high / low) ** rng.random(count)

    centres = np.tile(leader, (NEAR + WIDE, 1))
    for first, pool in enumerate([np.vstack([leader, earlier]), others]):
        centres[first::4] = rng.choice(pool, len(centres[first::4]))
    widths = np.append(between(0.02, 0.4, NEAR), between(0.08, 0.5, WIDE))
    shares = np.append(between(1 / len(cube.names), 1, NEAR), between(0.6, 1, WIDE))
    return distinct(np.vstack([others, cube.legal(cube.around(centres, widths, shares, rng)), far]))


def _climbed(
    model: SurrogateModel,
    point: Floats,
    caution: float,
    same_choices: bool,
    rng: np.random.Generator,
) -> Floats:
    cube, ones = model.cube, np.ones(CLIMB_TRIES)
    for width in CLIMB_WIDTHS:
        near = cube.around(np.outer(ones, point), width * ones, 2 / len(point) * ones, rng)
        if same_choices:
            near[:, list(cube.choices)] = point[list(cube.choices)]
        pool = np.vstack([point, cube.legal(near)])
        point = pool[model.worth(pool, caution).argmax()]
    return point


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
    """The best values, or none if the baseline won. `gain` is the model's hopeful estimate."""

    values: Values = MappingProxyType({})
    gain: float = 0.0
    effects: Sequence[ParameterEffect] = ()


def choose_winner(model: SurrogateModel) -> Winner:
    point, baseline, summary = _best_point(model), model.cube.space.baseline(), model.summary
    values, gain = model.cube.values(point), model.gain(point)
    # A baseline that is no point of the space is known only by its own noisy mean.
    doubt = 0 if baseline else 2 * np.sqrt(summary.variance / max(1, summary.counts[0]))
    if gain + doubt <= 0 or values == baseline:
        return Winner(effects=_effects(model, model.points[0]) if baseline else ())
    return Winner(values, gain, _effects(model, point))


def _best_point(model: SurrogateModel) -> Floats:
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
