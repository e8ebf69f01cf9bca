"""Do two programs play alike, when each one's scores vary from game to game?"""

import math
from typing import NamedTuple

import numpy as np
import scipy

from ahc022.tester.stats import Floats

FALSE_ALARMS = 0.01
SHUFFLES = 4000
PAIRS, FEWEST_ROUNDS, MOST_ROUNDS = 12, 3, 8
CLOSE, CLOSE_ON_A_CASE = 0.03, 0.06


class Difference(NamedTuple):
    """How two programs' scores differ. Each figure is a share of the score.

    mean, margin: how much more the second program scores, and half its 95% interval.
    largest: the difference on the case where it is largest.
    usual: between two games of the first program on one case.
    clear: chance gives such differences less often than `FALSE_ALARMS`.
    """

    mean: float
    margin: float
    largest: float
    usual: float
    clear: bool

    @property
    def is_small(self) -> bool:
        return abs(self.mean) + self.margin <= CLOSE and abs(self.largest) <= CLOSE_ON_A_CASE


def rounds_for(cases: int) -> int:
    """How many games each program plays on each case, so that a steady difference is clear."""
    return min(max(math.ceil(PAIRS / cases), FEWEST_ROUNDS), MOST_ROUNDS)


def difference(first: Floats, second: Floats) -> Difference:
    """Compare two programs. Each array has a row of scores for each case.

    The test shuffles each case's games between the two programs, so it holds for any
    distribution, such as that of a solver which lands on one of a few scores.
    """
    cases, rounds = first.shape
    both = np.hstack([first, second])
    both = both / np.fmax(np.abs(both).mean(axis=1, keepdims=True), 1e-300)
    spread = np.fmax(both.std(axis=1), 1e-12)

    def gaps(games: Floats) -> Floats:
        return games[..., rounds:].mean(axis=-1) - games[..., :rounds].mean(axis=-1)

    def sizes(games: Floats) -> Floats:
        """How much the cases differ in any direction, and how much in the same one."""
        each = gaps(games) / spread
        return np.stack([(each**2).sum(axis=-1), each.sum(axis=-1) ** 2], axis=-1)

    shuffled = np.random.default_rng(0).permuted(np.tile(both, (SHUFFLES, 1, 1)), axis=2)
    chance = 2 * np.mean(sizes(shuffled) >= sizes(both) - 1e-6, axis=0).min()
    variances = both.reshape(cases, 2, rounds).var(axis=2, ddof=1).mean(axis=0)
    error = math.sqrt(variances.sum() / (cases * rounds))
    margin = error * scipy.special.stdtrit(2 * cases * (rounds - 1), 0.975)
    largest = max(gaps(both), key=abs)
    usual = math.sqrt(2 * variances[0])
    return Difference(gaps(both).mean(), margin, largest, usual, bool(chance < FALSE_ALARMS))
