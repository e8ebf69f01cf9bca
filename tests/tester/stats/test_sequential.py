import numpy as np
import pytest
from scipy import stats

from ahc022.tester.stats.sequential import ERROR, SequentialTest

UNIT = 0.283  # deviations; what a fixed test of 100 cases finds four times in five


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def raced(differences):
    """Each race's verdict and number of cases."""
    course = SequentialTest(differences.shape[1]).course(differences)
    end = course.over.argmax(axis=1)
    return course.sign[np.arange(len(end)), end], end + 1


@pytest.mark.parametrize(("planned", "tests"), [(30, 1), (200, 1), (60, 3)])
def test_the_intervals_of_all_looks_hold_together(rng, planned, tests):
    test = SequentialTest(planned, tests)
    course = test.course(rng.normal(0.5, 2, (10_000, planned)))
    missed = ((course.low > 0.5) | (course.high < 0.5))[:, test.looks - 1].any(axis=1).mean()
    assert 0.8 * ERROR < missed * tests < 0.055


@pytest.mark.parametrize("kind", ["skewed", "failures", "drift", "steps"])
def test_identical_solvers_seldom_get_a_verdict(rng, kind):
    shape = 6000, 100, 2
    games = 1 - 0.02 * rng.lognormal(0, 1, shape)
    if kind == "failures":
        games *= rng.random(shape) > 0.02
    elif kind == "drift":
        games *= np.linspace(1, 0.5, 200).reshape(100, 2)
    elif kind == "steps":
        games = np.stack([first := rng.integers(2, size=shape[:2]), 1.0 - first], axis=-1)
    sign, cases = raced((games[..., 0] - games[..., 1]) * (-1) ** np.arange(100))
    assert np.mean(sign != 0) <= 0.05
    assert cases.mean() < 92


@pytest.mark.parametrize("planned", [30, 100, 3000])
def test_a_clear_regression_ends_in_about_ten_cases(rng, planned):
    decision = SequentialTest(planned).decide(rng.normal(-0.1, 0.02, 30))
    assert (decision.verdict, decision.over) == ("worse", True)
    assert 8 <= decision.difference.cases <= 13
    assert decision.difference.low < -0.1 < decision.difference.high < 0


def test_a_change_to_a_few_cases_is_not_given_up(rng):
    sign, _ = raced(np.where(rng.random((1000, 400)) < 0.03, 0.1, 0.0))
    assert np.mean(sign > 0) > 0.95
    assert SequentialTest(400).decide(np.zeros(400))[::2] == (0, True)
    assert SequentialTest(400).decide(np.zeros(400)).difference.cases < 210


def test_the_answer_does_not_depend_on_how_often_it_is_asked(rng):
    test, differences = SequentialTest(300), rng.normal(0.3, 1, 300)
    asked = (test.decide(differences[:n]) for n in range(301))
    assert next(decision for decision in asked if decision.over) == test.decide(differences)


@pytest.mark.parametrize("planned", [1, 2, 5])
def test_too_few_cases_give_no_verdict(planned):
    decision = SequentialTest(planned).decide([1.0] * planned)
    assert (decision.sign, decision.over, decision.difference.high) == (0, True, np.inf)
    assert SequentialTest(20).decide([1.0] * planned + [0.0] * (20 - planned)).sign == 0


def test_it_finds_nearly_as_many_gains_as_a_fixed_test_and_drops_losers_soon(rng):
    noise = rng.normal(size=(4000, 100))
    fixed = stats.nct.sf(stats.t.ppf(0.975, 99), 99, UNIT * 10)
    assert np.mean(raced(noise + UNIT)[0] > 0) > fixed - 0.08
    assert raced(noise - UNIT)[1].mean() < 35


def test_failures_do_not_hide_a_clear_loss():
    rng = np.random.default_rng(0)
    losses = np.where(rng.random((500, 100)) < 0.1, -1, rng.normal(-0.1, 0.03, (500, 100)))
    course = SequentialTest(100).course(losses)
    end = np.arange(500), course.over.argmax(axis=1)
    assert (course.sign[end] == -1).mean() > 0.9 and end[1].mean() < 12
    assert (course.low[end] < course.mean[end]).all()
    assert (course.high[end][course.sign[end] != 0] < 0).all()
    assert (course.high[end] > losses.mean()).mean() > 0.95


def test_it_gives_up_when_the_chance_of_ending_ahead_is_under_3_in_100(rng):
    differences, n = rng.normal(-0.1, 1, (300, 100)), np.arange(14, 51)
    course = SequentialTest(100).course(differences)
    mean, deviation = (
        np.array([f(differences[:, :k]) for k in n]).T
        for f in (lambda x: x.mean(1), lambda x: x.std(1, ddof=1))
    )
    chance = stats.t.cdf(mean / (deviation * np.sqrt(1 / n - 1 / 100)), n - 1)
    undecided = course.sign[:, n - 1] == 0
    assert np.array_equal(course.over[:, n - 1][undecided], chance[undecided] < 0.03)
    assert 0.05 < course.over[:, n - 1][undecided].mean() < 0.5
