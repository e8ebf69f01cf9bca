from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_expit

from ahc022.tester.stats import bradley_terry
from ahc022.tester.stats.bradley_terry import AVERAGE, ELO, PRIOR_PRECISION, rate


def rate_table(values):
    """Rate a runs × cases table, with NaN for a case that was not played."""
    run, case = np.nonzero(~np.isnan(values))
    return rate(run, case, values[run, case], len(values))


def simulate(rng, played, spread=1.0):
    """Gumbel noise makes every pair follow the model, while pairs on a case stay dependent."""
    theta = rng.normal(0, spread, len(played))
    theta -= theta.mean()
    values = theta[:, None] + rng.gumbel(size=played.shape) + rng.normal(0, 5, played.shape[1])
    return AVERAGE + ELO * theta, rate_table(np.where(played, values, np.nan))


def chain(runs, cases):
    """Each run plays a window of the cases, so the first and last have none in common."""
    offset = np.arange(cases) - np.linspace(0, 0.7 * cases, runs)[:, None]
    return (offset >= 0) & (offset < 0.3 * cases)


def test_the_fit_is_the_optimum_over_all_pairs_listed_one_by_one():
    rng = np.random.default_rng(0)
    values = np.where(rng.random((5, 25)) < 0.7, rng.integers(4, size=(5, 25)), np.nan)
    games = []
    for column in values.T:
        players = np.flatnonzero(~np.isnan(column))
        for i, j in combinations(players, 2):
            games.append((i, j, (1 + np.sign(column[i] - column[j])) / 2, 2 / len(players)))
    i, j, won, weight = map(np.array, zip(*games, strict=True))

    def loss(theta):
        d = theta[i] - theta[j]
        fit = won * log_expit(d) + (1 - won) * log_expit(-d)
        return PRIOR_PRECISION * theta @ theta / 2 - weight @ fit

    best = minimize(loss, np.zeros(5), tol=1e-9).x
    assert rate_table(values).rating == pytest.approx(AVERAGE + ELO * best, abs=0.05)


@pytest.mark.parametrize("played", [np.ones((40, 30), bool), chain(80, 100)], ids=["full", "chain"])
def test_the_way_for_many_runs_gives_the_same_ratings_and_like_intervals(monkeypatch, played):
    monkeypatch.setattr(bradley_terry, "RESAMPLES", 50)
    _, exact = simulate(np.random.default_rng(0), played, spread=2)
    monkeypatch.setattr(bradley_terry, "MANY_RUNS", 0)
    _, found = simulate(np.random.default_rng(0), played, spread=2)
    assert found.rating == pytest.approx(exact.rating, abs=0.1)
    widths = (found.high - found.low) / (exact.high - exact.low)
    assert np.quantile(widths, [0.1, 0.9]) == pytest.approx(1, abs=0.15)


def test_ten_wins_to_one_is_four_hundred_points():
    found = rate_table(np.array([[1.0] * 1100, [0] * 1000 + [2] * 100]))
    assert found.rating == pytest.approx([1700, 1300], abs=0.5)
    assert found.won == pytest.approx([10 / 11, 1 / 11])


def test_known_ratings_are_recovered_through_other_runs():
    truth, found = simulate(np.random.default_rng(1), chain(10, 6000))
    assert found.rating == pytest.approx(truth, abs=30)


@pytest.mark.parametrize(
    ("played", "spread", "repeats"),
    [(np.ones((30, 60), bool), 1, 12), (chain(10, 200), 1, 40), (np.ones((10, 30), bool), 4, 30)],
    ids=["all shared", "partly shared", "steep ladder"],
)
def test_the_intervals_cover_the_truth(played, spread, repeats):
    rng = np.random.default_rng(2)
    trials = [simulate(rng, played, spread) for _ in range(repeats)]
    covered = np.mean([(found.low <= truth) & (truth <= found.high) for truth, found in trials])
    assert 0.91 < covered < 0.99


def test_a_run_that_wins_everything_gets_a_finite_rating_and_a_wide_interval():
    found = rate_table(np.array([[2.0] * 50, [1.0] * 50]))
    assert 1800 < found.rating[0] < 2500
    assert found.high[0] - found.rating[0] > 200
    assert found.low[0] > found.high[1]


def test_runs_without_a_link_fall_into_groups():
    values = np.full((6, 30), np.nan)
    values[0, :5] = 1
    values[1:3, 5:15] = np.random.default_rng(3).random((2, 10))
    values[3:, 15:] = 1
    found = rate_table(values)
    assert found.group.tolist() == [2, 1, 1, 0, 0, 0]
    assert np.isnan(found.rating[0])
    assert found.rating[1:3].mean() == pytest.approx(AVERAGE)
    assert found.rating[3:] == pytest.approx(AVERAGE)
    assert np.isnan(rate_table(values[:2]).rating).all()
