"""A Gaussian process that learns which parameters matter, and how finely.

    f: a point's features.    y, v: the heights seen at some points, and their variances.
    g: how far each of those points is below the top.
    m(f) = d · a · Σⱼ √wⱼ fⱼ, over the features that make a dome
    k(f, f') = a² · exp(−½ Σⱼ wⱼ (fⱼ − f'ⱼ)²) + c²,    cov(y) = k + diag(v + τ² + δ²g²)

While the weights w are small, this is a sum of one curve for each parameter, which few games can
pin down. As they grow, the parameters interact. c² leaves the level free, and τ is scatter that no
curve explains. δ lets points far below count less, since a cliff says little about the peak.
We take the most probable w, a, τ, d and δ.

A number x from 0 to 1 has as features the cosine and sine of ω(x − ½) for each wave ω, and two
walls, −exp(−5x) and −exp(5(x − 1)). A wall is a side on which the score falls steeply. A choice has
a flag for each alternative. What is unset has all its features 0.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag, cholesky, solve_triangular
from scipy.linalg.lapack import dpotri
from scipy.optimize import minimize

from ahc022.tester.stats import Bools, Floats
from ahc022.tester.tuning.cube import Cube

LEVEL = 3.0
JITTER = 1e-8
MOST_DEVIATIONS = 4
STEPS = 8
WAVES = (2.0, 6.0, 14.0)
STEEPNESS = 5.0
WARP = 0.6
"""A count is seen this far towards a log scale, as 1 and 2 differ more than 7 and 8 do."""
BEYOND = 0.25
"""Under `--depends`, a game can lie outside the range, as seen from its case's peak."""
LOG_WEIGHT = -1.5
"""The expected log of the coarsest wave's weight, summed over the parameters."""
LOG_FALL = 3.5
"""The log of the weight falls by this much from each wave to the next."""
LOG_FLAG = 1.5
"""A flag's weight is higher by this much, since another choice may want quite other numbers."""
LOG_AMPLITUDE, LOG_SCATTER, LOG_DOME, LOG_DISTRUST = 1.5, -3.0, 0.5, -1.0


class Prior(NamedTuple):
    """The prior: the logs of w, a, τ, d and δ are mean + spread · z, for a standard normal z."""

    mean: Floats
    spread: Floats
    domed: Bools


class GaussianProcess:
    """The process, given heights of about 1 in size. `cost` is −log of the probability of z."""

    def __init__(
        self,
        prior: Prior,
        z: Floats | None,
        features: Floats,
        y: Floats,
        v: Floats,
        gaps: Floats | float = 0,
    ) -> None:
        self.prior, self.features, self.y, self.v, self.gaps = prior, features, y, v, gaps
        self.z = np.zeros(prior.spread.shape[1]) if z is None else z
        settings = np.exp(prior.mean + prior.spread @ self.z)
        self.weights = settings[:-4]
        self.amplitude, self.scatter, dome, self.distrust = settings[-4:]
        self._dome = dome * self.amplitude * np.sqrt(self.weights) * prior.domed
        self._centre = features.mean(axis=0)
        self._kernel = self.kernel(features, features)
        self._noise = v + self.scatter**2 + (self.distrust * gaps) ** 2 + JITTER * self.amplitude**2
        self._factor = cholesky(self._kernel + np.diag(self._noise), lower=True, check_finite=False)
        whitened = self._whiten(y - self._trend(features))
        self._pull = solve_triangular(self._factor.T, whitened, check_finite=False)
        self.fitted: Floats = y - self._noise * self._pull
        size = np.log(np.diag(self._factor)).sum()
        self.cost = float(whitened @ whitened / 2 + size + self.z @ self.z / 2)

    @property
    def complexity(self) -> float:
        """The part of `cost` that is not the misfit of the heights."""
        misfit = self._pull**2 @ self._noise + np.log(self._noise).sum()
        return self.cost - float(misfit) / 2

    def given(self, y: Floats, v: Floats, gaps: Floats | float = 0) -> "GaussianProcess":
        return GaussianProcess(self.prior, self.z, self.features, y, v, gaps)

    def tuned(self) -> "GaussianProcess":
        """The same process with more probable settings."""

        def cost(z: Floats) -> tuple[float, Floats]:
            process = GaussianProcess(self.prior, z, self.features, self.y, self.v, self.gaps)
            return process.cost, process.gradient()

        bounds = [(-MOST_DEVIATIONS, MOST_DEVIATIONS)] * len(self.z)
        options = {"maxiter": STEPS, "ftol": 1e-4}
        z = minimize(cost, self.z, jac=True, bounds=bounds, options=options).x
        return GaussianProcess(self.prior, z, self.features, self.y, self.v, self.gaps)

    def gradient(self) -> Floats:
        """The gradient of `cost` with respect to z."""
        inverse = dpotri(self._factor, lower=True)[0]
        slack = inverse + np.tril(inverse, -1).T - np.outer(self._pull, self._pull)
        each, f = slack * (self._kernel - LEVEL**2), self.features
        totals = each.sum(axis=1)
        by_dome = -self._dome * (self._pull @ (f - self._centre))
        by_weight = self.weights * ((f * (each @ f)).sum(axis=0) - totals @ f**2) / 2 + by_dome / 2
        others = [totals.sum() + by_dome.sum(), self.scatter**2 * np.trace(slack), by_dome.sum()]
        others.append((np.diag(slack) * (self.distrust * self.gaps) ** 2).sum())
        return self.prior.spread.T @ np.append(by_weight, others) + self.z

    def kernel(self, first: Floats, second: Floats) -> Floats:
        table = (first * self.weights) @ second.T
        table -= (first**2 @ self.weights / 2)[:, None]
        table -= second**2 @ self.weights / 2 - 2 * np.log(self.amplitude)
        return np.exp(table, out=table) + LEVEL**2

    def mean(self, features: Floats) -> Floats:
        return self._trend(features) + self.kernel(features, self.features) @ self._pull

    def deviation(self, features: Floats) -> Floats:
        known = self._whiten(self.kernel(self.features, features))
        return np.sqrt(np.maximum(0, self.amplitude**2 + LEVEL**2 - (known**2).sum(axis=0)))

    def covariance(self, features: Floats) -> Floats:
        known = self._whiten(self.kernel(self.features, features))
        jitter = JITTER * (self.amplitude**2 + LEVEL**2) * np.eye(len(features))
        return self.kernel(features, features) - known.T @ known + jitter

    def draws(self, features: Floats, count: int, rng: np.random.Generator) -> Floats:
        """Heights that may be the true ones, with a row for each draw."""
        factor = cholesky(self.covariance(features), check_finite=False)
        return self.mean(features) + rng.standard_normal((count, len(features))) @ factor

    def _trend(self, features: Floats) -> Floats:
        return (features - self._centre) @ self._dome

    def _whiten(self, columns: Floats) -> Floats:
        return solve_triangular(self._factor, columns, lower=True, check_finite=False)


def features(cube: Cube, points: Floats) -> Floats:
    x = points[:, list(cube.axes)].clip(-BEYOND, 1 + BEYOND)
    for k, axis in enumerate(cube.axes.values()):
        if axis.whole and not axis.log and axis.low > 0:
            inside = x[:, k].clip(0, 1)
            x[:, k] += WARP * (axis.other_place(inside) - inside)
    walls = -np.exp(STEEPNESS * np.hstack([-x, x - 1]))
    angles = np.hstack([wave * (x - 0.5) for wave in WAVES])
    flags = [points[:, [c]] == np.arange(len(each)) for c, each in cube.choices.items()]
    return np.nan_to_num(np.hstack([walls, np.cos(angles), np.sin(angles), *flags]))


def prior(cube: Cube, domed: bool) -> Prior:
    """What is expected before any game. If `domed`, a number is best inside its range.

    The weights of a parameter share a part of z, as do those of a wave, so few games can tell them.
    """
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
