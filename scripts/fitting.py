"""What the training scripts share: random layouts, and a descent on the true score."""

from collections.abc import Callable

import numpy as np

from ahc022.solver.board import Floats
from ahc022.solver.luck import without_luck
from ahc022.solver.rules import Layout
from ahc022.solver.selfplay import Result

ROUNDS, PAIRS = 8, 4
CURVATURE = 0.0015  # a cautious guess at the loss one unit from the best
MISHAP = 0.5  # the most loss that one game counts. Any less, and a wrong pair would seem cheap.


def random_layout(random: np.random.Generator, L: int, N: int, S: int) -> Layout:
    return Layout(L, N, S, tuple(divmod(int(c), L) for c in random.permutation(L * L)[:N]))


def descend(play: Callable[[Floats], list[Result]], size: int, games: int) -> Floats:
    """The point of least loss, by SPSA from 0. A unit in any direction should cost about 0.1%.

    `play` takes some points, and plays a game at each, all on one new layout. Each round steps
    down the slopes that pairs of opposite points show. The answer is the mean of the later rounds.
    """
    random, path = np.random.default_rng(0), [np.zeros(size)]
    for _ in range(ROUNDS):
        signs = random.choice([-1, 1], (max(games // ROUNDS // PAIRS // 2, 1), PAIRS, size))
        signs = np.concatenate([signs, -signs], axis=1)
        losses = np.array(without_luck([play(path[-1] + batch) for batch in signs]))
        losses = (losses - np.median(losses, axis=1, keepdims=True)).clip(-MISHAP, MISHAP)
        slopes = np.linalg.lstsq(signs.reshape(-1, size), losses.ravel(), rcond=None)[0]
        path.append(path[-1] - (slopes / (2 * CURVATURE)).clip(-1, 1))
    return np.mean(path[ROUNDS // 2 + 1 :], axis=0)
