"""The chance of a bad game at each point: a surface of log-odds, fitted by Laplace's method.

A game's log-odds are its point's height plus its case's frailty. Near a time limit the same few
cases fail first, and knowing which they are shows far better where the limit lies.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logsumexp, xlogy

from ahc022.tester.stats import Floats
from ahc022.tester.tuning.surface import LEVEL, Prior, Surface
from ahc022.tester.tuning.table import Bad

NEWTON_STEPS = 5
"""Between two changes of the surface's settings."""
FRAILTY_ROUNDS = 5
LARGEST_ODDS = 15


class Hazard(NamedTuple):
    """`depth` is what one bad game costs. `odds` is None if the chance is `rate` everywhere."""

    depth: float
    rate: float
    odds: Surface | None = None
    frailty: Floats = np.zeros(0)

    def chance(self, features: Floats) -> Floats:
        if self.odds is None:
            return np.full(len(features), self.rate)
        return expit(self.odds.mean(features) + self._shift())

    def draws(self, features: Floats, count: int, rng: np.random.Generator) -> Floats | float:
        if self.odds is None:
            return self.rate
        return expit(self.odds.draws(features, count, rng) + self._shift())

    def _shift(self) -> float:
        """With it the chance is the mean over the cases, wherever it is small."""
        return logsumexp(self.frailty) - np.log(len(self.frailty))


def fit(prior: Prior, features: Floats, games: Bad, unit: float, by_case: bool) -> Hazard:
    """`features` are those of the table's rows. A surface must explain the games better than one
    rate does, so bad games that strike at random add no noise to the search.

    Unless `by_case`, all cases are equally frail.
    """
    bad, depth = games.bad.astype(float), games.depth / unit
    rate = float(bad.mean()) if len(bad) else 0.0
    if rate in (0, 1):
        return Hazard(depth, rate)
    used, rows = np.unique(games.rows, return_inverse=True)
    frailty = np.zeros(games.cases.max() + 1)

    def chances(heights: Floats) -> Floats:
        return expit(np.clip(heights[rows] + frailty[games.cases], -LARGEST_ODDS, LARGEST_ODDS))

    def newton(heights: Floats) -> tuple[Floats, Floats]:
        chance = chances(heights)
        variance = 1 / np.bincount(rows, chance * (1 - chance))
        return heights + np.bincount(rows, bad - chance) * variance, variance

    def misfit(chance: Floats | float) -> float:
        return float(-(xlogy(bad, chance) + xlogy(1 - bad, 1 - chance)).sum())

    odds = Surface(prior, None, features[used], *newton(np.zeros(len(used))))
    for step in range(3 * NEWTON_STEPS - 2):
        odds = odds.given(*newton(odds.fitted))
        odds = odds.tuned() if (step + 1) % NEWTON_STEPS == 0 else odds
    level, doubt = np.log(rate / (1 - rate)) / LEVEL, LEVEL**2 * bad.sum() * (1 - rate)
    if (
        misfit(chances(odds.fitted)) + odds.complexity
        > misfit(rate) + (level**2 + np.log1p(doubt)) / 2
    ):
        return Hazard(depth, rate)

    variance = 4.0
    for step in range(FRAILTY_ROUNDS * NEWTON_STEPS if by_case else 0):
        chance = chances(odds.fitted)
        precision = np.bincount(games.cases, chance * (1 - chance)) + 1 / variance
        pull = np.bincount(games.cases, bad - chance) - frailty / variance
        frailty += np.clip(pull / precision, -1, 1)
        variance = float(np.mean(frailty**2 + 1 / precision))
        odds = odds.given(*newton(odds.fitted))
        odds = odds.tuned() if step % NEWTON_STEPS == 2 else odds
    return Hazard(depth, rate, odds, frailty)
