import numpy as np
import pytest
from optuna.distributions import CategoricalDistribution, FloatDistribution
from scipy.optimize import approx_fprime
from scipy.stats import multivariate_normal

from ahc022.tester.stats.measures import Scale
from ahc022.tester.tuning.cube import Cube
from ahc022.tester.tuning.gaussian_process import GaussianProcess, features, prior
from ahc022.tester.tuning.space import Space
from ahc022.tester.tuning.table import GameSummary, GameTable

UNIT = FloatDistribution(0, 1)
CUBE = Cube(Space({"x": UNIT, "m": CategoricalDistribution("abc"), "y": UNIT}, {}))


def test_a_surfaces_cost_is_its_density_and_its_gradient_is_the_slope():
    rng = np.random.default_rng(0)
    seen, (y, v, gaps) = features(CUBE, CUBE.anywhere(20, rng)), rng.random((3, 20))

    def surface(z, domed=True):
        return GaussianProcess(prior(CUBE, domed), z, seen, y, v, gaps)

    z = rng.normal(0, 0.5, len(surface(None).z))
    slope = approx_fprime(z, lambda z: surface(z).cost, 1e-6)
    assert surface(z).gradient() == pytest.approx(slope, abs=1e-3)
    flat = surface(z, domed=False)
    noise = np.diag(v + flat.scatter**2 + (flat.distrust * gaps) ** 2)
    density = multivariate_normal(cov=flat.kernel(seen, seen) + noise).logpdf(y)
    assert flat.cost == pytest.approx(z @ z / 2 - density - 10 * np.log(2 * np.pi), abs=1e-3)


def test_a_table_finds_the_rows_the_noise_and_the_outliers():
    rng = np.random.default_rng(0)
    rows, truth = np.repeat(np.arange(100), 8), rng.uniform(0.99, 1, 100)
    cases = np.concatenate([rng.permutation(20)[:8] for _ in range(100)])
    outliers = rng.random(800) < 0.03
    scores = truth[rows] + np.linspace(-0.3, 0.3, 20)[cases] + rng.normal(0, 0.01, 800)
    games = GameTable(rows, cases, scores - 0.2 * outliers, np.zeros(800), np.zeros((800, 0)))
    table = GameSummary(games, Scale("relative", reference=np.ones(20)), 20)
    assert np.std(table.means - truth) < 1.3 * 0.01 / 8**0.5
    assert table.variance**0.5 == pytest.approx(0.01, rel=0.15)
    assert table.outliers.sum() == outliers.sum()
    assert table.outlier_cost == pytest.approx(0.2, abs=0.01)
    assert table.overall.mean() == pytest.approx(truth.mean() - 0.2 * outliers.mean(), abs=0.002)
