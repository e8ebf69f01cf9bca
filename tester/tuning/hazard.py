"""The chance of a bad game at each point: a surface of log-odds, fitted by Laplace's method."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, xlogy

from ahc022.tester.stats import Floats
from ahc022.tester.tuning.surface import LEVEL, Prior, Surface

NEWTON_STEPS, TUNED_STEPS = 12, (4, 8)
LARGEST_ODDS = 12


class Hazard(NamedTuple):
    """`depth` is what one bad game costs. `odds` is None if the chance is `rate` everywhere."""

    depth: float
    rate: float
    odds: Surface | None = None

    def chance(self, features: Floats, caution: float = 0.0) -> Floats:
        if self.odds is None:
            return np.full(len(features), self.rate)
        doubt = caution * self.odds.deviation(features) if caution else 0
        return expit(self.odds.mean(features) + doubt)

    def draws(self, features: Floats, count: int, rng: np.random.Generator) -> Floats | float:
        return self.rate if self.odds is None else expit(self.odds.draws(features, count, rng))


def fit(prior: Prior, features: Floats, bad: Floats, games: Floats, depth: float) -> Hazard:
    """`bad` of each point's `games` were bad. A surface must explain that better than one rate.

    So bad games that strike at random add no noise to the search.
    """
    rate = float(bad.sum() / max(1, games.sum()))
    if rate in (0, 1):
        return Hazard(depth, rate)
    features, bad, games = features[games > 0], bad[games > 0], games[games > 0]

    def heights(odds: Floats) -> tuple[Floats, Floats]:
        chance = expit(np.clip(odds, -LARGEST_ODDS, LARGEST_ODDS))
        variance = 1 / (games * chance * (1 - chance))
        return odds + (bad - games * chance) * variance, variance

    def misfit(chance: Floats | float) -> float:
        return float(-(xlogy(bad, chance) + xlogy(games - bad, 1 - chance)).sum())

    odds = Surface(prior, None, features, *heights(np.zeros(len(games))))
    for step in range(NEWTON_STEPS):
        odds = odds.given(*heights(odds.fitted))
        odds = odds.tuned() if step in TUNED_STEPS else odds
    level = np.log(rate / (1 - rate))  # which costs as much as it does in the surface
    constant = (
        misfit(rate) + (level / LEVEL) ** 2 / 2 + np.log1p(LEVEL**2 * bad.sum() * (1 - rate)) / 2
    )
    return Hazard(
        depth, rate, odds if misfit(expit(odds.fitted)) + odds.complexity < constant else None
    )
