"""Picking the winner without falling for luck.

The best raw mean among many good trials is mostly the luckiest one. So each mean is shrunk towards
the trend of all the trials, pruned ones included, by a Gaussian process over the parameters:

    y: the means, less their centre.    v: the sampling variance of each.
    K = a² · exp(−|x − x'|² / ℓ²) + τ² · I,    estimate = K · (K + diag v)⁻¹ · y

a, ℓ and τ maximise the likelihood. τ is the scatter that no trend explains; with a = 0 this is
James–Stein shrinkage towards a common mean, and with no noise it leaves the means as they are.
"""

import numpy as np
from optuna.distributions import CategoricalDistribution
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from ahc022.solver.table import Value
from ahc022.tester.stats import Floats
from ahc022.tester.tuning.space import Dimension, Space
from ahc022.tester.tuning.standings import Standings

MOST_TRIALS = 300
# A trial far behind says little about the peak: it may have fallen off a cliff.
DISTRUST = 0.25
LEAST_VARIANCE = 1e-14


def pick(standings: Standings, space: Space) -> int:
    """The row of the winner, among those that played every case and beat the baseline; else 0."""
    rows = np.argsort(-standings.means, kind="stable")[:MOST_TRIALS]
    means = standings.means[rows]
    variances = standings.variances()[rows] + (DISTRUST * (means.max() - means)) ** 2
    points = [standings.entries[row].values or space.baseline() for row in rows]
    places = [
        [x for name, dim in space.dimensions.items() for x in _place(point.get(name), dim)]
        for point in points
    ]
    estimates = smooth(np.array(places), means, variances + LEAST_VARIANCE)
    eligible = np.isin(rows, standings.ranked) & (means > standings.means[0])
    return int(rows[eligible][estimates[eligible].argmax()]) if eligible.any() else 0


def smooth(places: Floats, means: Floats, variances: Floats) -> Floats:
    centre, scale = means.mean(), means.std() or 1.0
    y, v = (means - centre) / scale, variances / scale**2
    distances = cdist(places, places, "sqeuclidean")

    def fit(logs: Floats) -> tuple[float, Floats]:
        a, length, tau = np.exp(logs)
        covariance = a**2 * np.exp(-distances / length**2) + np.diag(tau**2 + v)
        factor = cho_factor(covariance)
        weights = cho_solve(factor, y)
        return y @ weights / 2 + np.log(np.diag(factor[0])).sum(), y - v * weights

    best = minimize(lambda logs: fit(logs)[0], [0, 0, -2], bounds=[(-4, 3), (-2, 2), (-7, 1)])
    return centre + scale * fit(best.x)[1]


def _place(value: Value | None, dimension: Dimension) -> list[float]:
    """Coordinates in which a whole range, another choice, or being unset is about 1 away."""
    if isinstance(dimension, CategoricalDistribution):
        return [float(value == choice) for choice in dimension.choices]
    if value is None:
        return [0.5, 1.0]
    numbers = np.array([dimension.low, dimension.high, value], float)
    low, high, x = np.log(numbers) if dimension.log else numbers
    return [(x - low) / (high - low or 1), 0.0]
