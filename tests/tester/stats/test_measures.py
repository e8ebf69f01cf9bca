import math

import numpy as np
import pytest
from scipy.stats import rankdata

from ahc022.tester.core.problem import MEASURES
from ahc022.tester.stats.measures import Scale

NAN = math.nan


def matrix_values(measure, scores, maximize, best=None):
    """The values of scores[solver, case]."""
    scores = np.array(scores, float)
    scale, case = Scale(measure, maximize, best and np.array(best)), np.indices(scores.shape)[1]
    return scale.values(scores.ravel(), case.ravel()).reshape(scores.shape)


@pytest.mark.parametrize(
    ("measure", "maximize", "expected"),
    [
        ("total", True, [[10, 100], [100, 0]]),
        ("total", False, [[-10, -100], [-100, -200]]),
        ("relative", True, [[0.1, 1], [1, 0]]),
        ("relative", False, [[1, 1], [0.1, 0]]),
        ("rank", True, [[0.5, 1], [1, 0]]),
        ("rank", False, [[1, 1], [0.5, 0]]),
        ("log", True, [[1, 2], [2, 0]]),
        ("log", False, [[-1, -2], [-2, -3]]),
    ],
)
def test_values_by_hand(measure, maximize, expected):
    assert np.allclose(matrix_values(measure, [[10, 100], [100, NAN]], maximize), expected)


def test_relative_to_a_given_best():
    assert matrix_values("relative", [[5, NAN]], True, best=[10, 10]).tolist() == [[0.5, 0]]


def test_rank_agrees_with_scipy():
    scores = np.random.default_rng(0).integers(1, 5, (9, 40))
    better = rankdata(-scores, method="min", axis=0) - 1
    assert np.allclose(matrix_values("rank", scores, True), 1 - better / 9)


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("maximize", [True, False])
@pytest.mark.parametrize("span", [(1, 1000), (0, 3), (-50, -1), (-5, 5), (0, 1)])
@pytest.mark.parametrize("unit", [1, 1e-3])
def test_order_is_kept_and_a_failure_is_lowest(measure, maximize, span, unit):
    rng = np.random.default_rng(1)
    scores = rng.integers(*span, (4, 60)) * float(unit)
    scores[rng.random(scores.shape) < 0.4] = NAN
    values, failed = matrix_values(measure, scores, maximize), np.isnan(scores)
    assert np.isfinite(values).all()
    assert values[failed].max() <= values[~failed].min()
    merit = scores if maximize else -scores
    assert (values[0] >= values[1])[merit[0] > merit[1]].all()


def test_people_see_the_contests_sign():
    assert [Scale(measure, False).sign for measure in MEASURES] == [-1, 1, 1, -1]
