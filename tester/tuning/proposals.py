"""Choosing the next points: those that say most about where the best one lies.

The *leader* is the model's best point. Each *rival* is the best point in one draw from the model.
A trial is useful as far as it narrows the differences between the rivals and the leader. That is
seldom a trial at the leader itself: a slope shows best from points well to either side.
"""

from collections.abc import Callable

import numpy as np

from ahc022.tester.stats import Bools, Floats
from ahc022.tester.tuning.cube import distinct
from ahc022.tester.tuning.features import features
from ahc022.tester.tuning.model import Model

DRAWS = 48
NEAR, WIDE, FAR = 160, 100, 60
"""How many candidates there are of each kind."""
CLIMB_WIDTHS, CLIMB_TRIES = (0.15, 0.07, 0.03), 100
BLIND = 0.1
"""This share of trials plays a far candidate, in case the model has missed a peak."""
DIRECT = 0.2
"""This share of trials plays a rival itself, which shows where the model is wrong."""


def _with_leader(model: Model, earlier: Floats, rng: np.random.Generator) -> Floats:
    """The leader, which is found by climbing from the best known point, and then `earlier`."""
    cube, pool = model.cube, np.vstack([earlier, model.cube.legal(model.points)])
    leader = pool[model.worth(pool).argmax()]
    shares = np.full(CLIMB_TRIES, 2 / len(cube.names))
    for width in CLIMB_WIDTHS:
        near = cube.around(
            np.tile(leader, (CLIMB_TRIES, 1)), np.full(CLIMB_TRIES, width), shares, rng
        )
        pool = np.vstack([leader, cube.legal(near)])
        leader = pool[model.worth(pool).argmax()]
    return np.vstack([leader, earlier])


def propose(
    model: Model,
    earlier: Floats,
    count: int,
    games: int,
    playable: Callable[[Floats], Bools],
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """Up to `count` points for trials of that many games; and the leader, followed by its rivals.

    `earlier` is the second result of the last call.
    """
    points = _candidates(model, _with_leader(model, earlier, rng), rng)
    rivals = model.draws(points, DRAWS, rng).argmax(axis=1)
    covariance = model.score.covariance(features(model.cube, points))
    noise, free = model.noise(points, games), playable(points)
    chosen = []
    for _ in range(count if free.any() else 0):
        contrasts = covariance[rivals] - covariance[0]
        doubts = np.maximum(1e-12, contrasts[np.arange(DRAWS), rivals] - contrasts[:, 0])
        totals = np.diag(covariance) + noise
        pick = rng.choice(rivals)
        if (luck := rng.random()) < BLIND:
            pick = len(points) - 1 - rng.integers(min(FAR, len(points)))
        if luck > BLIND + DIRECT or not free[pick]:
            use = doubts**-0.5 @ contrasts**2 / totals
            pick = np.where(free, use, -1).argmax()
        chosen.append(pick)
        covariance -= np.outer(covariance[pick], covariance[pick] / totals[pick])
    return points[chosen], points[np.append(0, rivals)]


def _candidates(model: Model, known: Floats, rng: np.random.Generator) -> Floats:
    """The leader first. Near ones move few parameters or many; wide ones move most, and further."""
    cube = model.cube

    def between(low: float, high: float, count: int) -> Floats:
        return low * (high / low) ** rng.random(count)

    centres = np.tile(known[0], (NEAR + WIDE, 1))
    centres[::3] = rng.choice(known, len(centres[::3]))
    widths = np.append(between(0.02, 0.4, NEAR), between(0.08, 0.5, WIDE))
    shares = np.append(between(1 / len(cube.names), 1, NEAR), between(0.6, 1, WIDE))
    far = distinct(cube.legal(cube.anywhere(5 * FAR, rng)))
    far = far[np.argsort(-model.worth(far, caution=-2))[:FAR]]
    return distinct(
        np.vstack([known[0], cube.legal(cube.around(centres, widths, shares, rng)), far])
    )
