import numpy as np
import pytest

from ahc022.tester.stats.subsets import even_list, fitted_list, try_lists


def ladder(rng, noise, runs=40):
    return rng.uniform(0.6, 1, (runs, 1)) + rng.normal(0, noise, (runs, len(noise)))


def test_both_lists_take_one_case_from_each_slice():
    rng = np.random.default_rng(0)
    S = rng.permutation(np.repeat(np.arange(30), 7))
    order = np.argsort(S)
    for chosen in (even_list(order, 30, rng)[0], fitted_list(rng.random((9, 210)), order, 30)):
        assert S[chosen].tolist() == list(range(30))


def test_quiet_cases_are_found_and_win_on_unseen_runs():
    rng = np.random.default_rng(1)
    noise = rng.choice([0.03, 0.4], 600)
    table = ladder(rng, noise)
    assert (noise[fitted_list(table, np.arange(600), 30)] == 0.03).all()
    trial = try_lists(table, np.arange(600), 30)
    assert trial.fitted > trial.even + 0.05
    assert trial.fitted_error < trial.even_error / 2


def test_where_all_is_noise_the_check_is_not_fooled_by_the_fit():
    table = ladder(np.random.default_rng(2), np.full(3000, 0.3), runs=60)
    chosen = fitted_list(table, np.arange(3000), 30)
    expected = 0.3 * np.sqrt(2 / 30)
    assert np.sqrt(2) * np.std(table[:, chosen].mean(axis=1) - table.mean(axis=1)) < expected / 2
    trial = try_lists(table, np.arange(3000), 30)
    assert (trial.fitted_error, trial.even_error) == pytest.approx([expected] * 2, rel=0.15)
