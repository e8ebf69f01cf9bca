import numpy as np
import pytest
from scipy.optimize import minimize

from ahc022.tester.stats.curves import Quality, fit_curves


def chance(x, a, b, c):
    return (1 + np.exp(-(a + b * x))) ** -c


def fit_table(x, success, **options):
    curve, trial = np.indices(np.shape(success)).reshape(2, -1)
    return fit_curves(
        curve, np.asarray(x, float)[trial], np.ravel(success), len(success), **options
    )


def simulate(seed, x, curves, *truth):
    return np.random.default_rng(seed).random((curves, len(x))) < chance(x, *truth)


@pytest.mark.parametrize("truth", [(1, 1.5, 1), (-2, 3, 0.25), (2, 1, 3), (-1, -2.5, 0.3)])
def test_known_parameters_are_recovered(truth):
    x = np.repeat(np.linspace(-5, 5, 30), 20_000)
    found = fit_table(x, simulate(0, x, 1, *truth))
    assert (found.a[0], found.b[0], found.c[0]) == pytest.approx(truth, rel=0.15)
    assert chance(found.midpoint[0], *truth) == pytest.approx(0.5, abs=0.01)
    assert found.chance(found.midpoint) == pytest.approx(0.5)
    steepness = (found.chance(found.midpoint + 1e-6) - 0.5) / 1e-6
    assert found.slope == pytest.approx(4 * steepness, rel=1e-3)


def test_the_drop_in_deviance_is_what_a_general_optimiser_finds():
    x = np.linspace(-4, 4, 400)
    table = simulate(1, x, 5, -1, 1.5, 0.5)

    def deviance(parameters, success):
        a, b, log_c = (*parameters, 0)[:3]
        p = chance(x, a, b, np.exp(log_c))
        return -2 * np.log(np.where(success, p, 1 - p)).sum()

    for success, drop in zip(table, fit_table(x, table).drop, strict=True):
        plain, free = (
            minimize(deviance, start, (success,), method="Nelder-Mead").fun
            for start in ([0, 1], [0, 1, 0])
        )
        assert drop == pytest.approx(plain - free, abs=0.1, rel=0.05)


@pytest.mark.parametrize(
    "x", [np.linspace(-4, 4, 200), np.repeat(np.log(np.arange(1, 31) ** 2) - 4, 20)]
)
def test_a_true_plain_curve_is_rejected_one_time_in_twenty(x):
    found = fit_table(x, simulate(2, x, 1500, 0.3, 1.2, 1))
    assert np.isfinite(found.drop).all()
    assert 0.035 < np.mean(found.c != 1) < 0.07


def test_a_curve_does_not_depend_on_those_fitted_beside_it():
    x = np.linspace(-3, 3, 60)
    success = simulate(3, x, 1, 0, 1, 1)[0]
    alone = fit_table(x[::3], [success[::3]])
    both = fit_curves(
        np.repeat([0, 2], [60, 20]), np.r_[x, x[::3]], np.r_[success, success[::3]], 3
    )
    assert both.midpoint[2] == pytest.approx(alone.midpoint[0])
    assert both.quality[1] == Quality.FEW


@pytest.mark.parametrize(
    ("outcomes", "quality"),
    [
        ("000001011111", Quality.GOOD),
        ("000000000101", Quality.RARE),
        ("000000111111", Quality.CUT),
        ("010101010101", Quality.WEAK),
        ("0001011", Quality.FEW),
        ("111111111111", Quality.ALL),
        ("000000000000", Quality.NONE),
        ("111110100000", Quality.BACKWARDS),
        ("001000100010", Quality.BACKWARDS),
    ],
)
def test_thin_data_are_marked_or_refused(outcomes, quality):
    found = fit_table(range(len(outcomes)), [[o == "1" for o in outcomes]], must_rise=True)
    assert found.quality[0] == quality
    assert np.isfinite(found.midpoint[0]) == (quality < Quality.FEW)


def test_a_clean_cut_has_its_midpoint_in_the_gap():
    assert 4 < fit_table(range(12), [np.arange(12) > 4]).midpoint[0] < 5


def test_there_is_no_curve_at_a_single_x():
    assert fit_table([3] * 12, [np.arange(12) > 4]).quality[0] == Quality.CONSTANT
