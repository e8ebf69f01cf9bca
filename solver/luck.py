"""Takes the luck out of rehearsed games, so that a tenth as many tell two things apart.

Most of the spread of a game's cost is luck in how much each reading happened to tell. Self-play
sums, over the readings, what each told less what it was expected to. Those sums have mean zero
whatever the field and the policy, so the part of the loss that they explain can be subtracted.
"""

from collections.abc import Sequence

import numpy as np

from ahc022.solver.board import Floats
from ahc022.solver.kernels.state import LUCK_SUMS
from ahc022.solver.selfplay import Result

WILD = 3  # deviations, beyond which a game does not steer the regression
LEAST_GAMES = 3 * LUCK_SUMS  # with fewer, the regression adds more noise than it takes out


def without_luck(series: Sequence[Sequence[Result]]) -> list[Floats]:
    """Each game's loss, less its luck. Within a series, neighbours should be played alike.

    The weights of the sums come from regressing the differences between neighbours.
    """
    tables = [np.array([[game.loss, *game.luck] for game in games]) for games in series]
    steps = np.concatenate([np.diff(table, axis=0) for table in tables])
    losses, sums = steps[:, 0], steps[:, 1:]
    weights = np.zeros(sums.shape[1])
    if len(steps) >= LEAST_GAMES:
        for _ in range(2):
            rest = losses - sums @ weights
            bar = WILD * 1.5 * np.median(abs(rest))
            weights += np.linalg.lstsq(sums, rest.clip(-bar, bar), rcond=1e-6)[0]
    return [table[:, 0] - table[:, 1:] @ weights for table in tables]
