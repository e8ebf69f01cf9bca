"""The points that the model picks to play next.

The *leader* is the model's best point. Each *rival* is the best point in one draw from the model.
A trial is useful as far as it narrows the differences between the rivals and the leader. That is
seldom a trial at the leader itself: a slope shows best from points well to either side.
"""

from collections.abc import Callable, Sequence

import numpy as np

from ahc022.tester.stats import Bools, Floats, Ints
from ahc022.tester.tuning.cube import distinct
from ahc022.tester.tuning.model import Doubt, SurrogateModel
from ahc022.tester.tuning.policy import along_the_edge

DRAWS = 48
BOLD = 1.6
"""A choice that has had few games may be this many times more uncertain than the model thinks."""
NEAR, WIDE, FAR = 160, 100, 60
"""There are so many candidates of each kind."""
CLIMB_WIDTHS, CLIMB_TRIES, MOST_CLIMBS = (0.15, 0.07, 0.03), 80, 4
HOPE = 1.0
"""Other peaks are sought as if they were this many standard deviations higher."""
BLIND = 0.1
"""This share of trials plays a far candidate, in case the model has missed a peak."""
DIRECT = 0.2
"""This share of trials plays a rival itself, which shows where the model is wrong."""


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
    rivals = _rivals(model, points, rng)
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


def _rivals(model: SurrogateModel, points: Floats, rng: np.random.Generator) -> Ints:
    """The best point in each draw, unless another choice wins once the draw is made bolder."""
    draws, choices = (
        model.draws(points, DRAWS, rng),
        np.nan_to_num(points[:, [*model.cube.choices]]),
    )
    bold = (BOLD * draws - (BOLD - 1) * model.worth(points)).argmax(axis=1)
    return np.where((choices[bold] != choices[0]).any(axis=1), bold, draws.argmax(axis=1))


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
    leader = along_the_edge(model, leader)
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
