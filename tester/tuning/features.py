"""How a surface sees a point, and what it expects before any game is played.

A number x from 0 to 1 becomes the cosine and sine of ω(x − ½) for each wave ω, and two walls,
−exp(−5x) and −exp(5(x − 1)). A wall is a side on which the score falls steeply. A choice becomes
a flag for each alternative. What is unset has all its features 0.

The logs of a surface's settings are mean + spread · z, where z is standard normal. The weights of
one parameter share a part of z, and so do those of one wave, so that few games can tell them.
"""

import numpy as np
from scipy.linalg import block_diag

from ahc022.tester.stats import Floats
from ahc022.tester.tuning.cube import Cube
from ahc022.tester.tuning.surface import Prior

WAVES = (2.0, 6.0, 14.0)
STEEPNESS = 5.0
LOG_WEIGHT = -1.5
"""Of the coarsest wave, summed over the parameters."""
LOG_FALL = 3.5
"""From each wave's weight to the next."""
LOG_FLAG = 1.5
"""More for a flag: another choice may want quite other numbers."""
LOG_AMPLITUDE, LOG_SCATTER, LOG_DOME, LOG_DISTRUST = 1.5, -3.0, 0.5, -1.0


def features(cube: Cube, points: Floats) -> Floats:
    x = points[:, list(cube.axes)]
    walls = -np.exp(STEEPNESS * np.hstack([-x, x - 1]))
    angles = np.hstack([wave * (x - 0.5) for wave in WAVES])
    flags = [points[:, [c]] == np.arange(len(each)) for c, each in cube.choices.items()]
    return np.nan_to_num(np.hstack([walls, np.cos(angles), np.sin(angles), *flags]))


def prior(cube: Cube, domed: bool) -> Prior:
    """`domed` expects each number's best value to lie inside its range."""
    numbers = len(cube.axes)
    flags = [column for column, each in cube.choices.items() for _ in each]
    blocks = [0, 0, *range(len(WAVES)), *range(len(WAVES))]  # as `features` lays them out
    columns = np.array([*cube.axes] * len(blocks) + flags)
    waves = np.append(np.repeat(blocks, numbers), [0] * len(flags))

    by_parameter = columns[:, None] == np.arange(len(cube.names))
    shared = [
        np.ones((len(columns), 1)),
        by_parameter,
        0.7 * (waves[:, None] == np.arange(len(WAVES))),
        0.5 * by_parameter * waves[:, None],
        1.5 * np.eye(len(columns), 2 * numbers),  # each wall has a part to itself
    ]
    weights = LOG_WEIGHT - np.log(len(cube.names)) - LOG_FALL * waves
    weights[numbers * len(blocks) :] += LOG_FLAG
    return Prior(
        mean=np.append(weights, [LOG_AMPLITUDE, LOG_SCATTER, LOG_DOME, LOG_DISTRUST]),
        spread=block_diag(np.hstack(shared), 1.0, 1.0, 0.7, 0.5),
        domed=np.arange(len(columns)) < 3 * numbers * domed,  # the walls, and the first cosine
    )
