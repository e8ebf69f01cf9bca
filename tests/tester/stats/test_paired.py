import math

import numpy as np
import pytest
from scipy import stats

from ahc022.tester.stats.paired import mean_interval, more_cases_needed, paired_difference


def noisy_run(rng, ease):
    """Relative scores with the real ones' shape: noise, lost fifths and the odd failure."""
    n = len(ease)
    return ease * rng.lognormal(0, 0.08, n) * 0.8 ** rng.poisson(0.15, n) * (rng.random(n) > 0.01)


def test_the_interval_is_that_of_the_paired_t_test():
    a, b = np.random.default_rng(0).random((2, 17))
    found = paired_difference(a, b)
    assert (found.low, found.high) == pytest.approx(stats.ttest_rel(b, a).confidence_interval())


@pytest.mark.parametrize("cases", [10, 100])
@pytest.mark.parametrize("gain", [0, 0.05])
def test_the_interval_misses_the_truth_one_time_in_twenty(cases, gain):
    rng = np.random.default_rng(cases)
    truth = gain * math.exp(0.08**2 / 2) * math.exp(-0.15 * 0.2) * 0.99
    misses = 0
    for _ in range(2000):
        ease = rng.uniform(0.7, 1.3, cases)
        found = paired_difference(noisy_run(rng, ease), (1 + gain) * noisy_run(rng, ease))
        misses += not found.low <= truth <= found.high
    assert 0.03 < misses / 2000 < 0.065


def test_five_looks_together_raise_a_false_alarm_one_time_in_twenty():
    trials = np.random.default_rng(1).normal(size=(1500, 5, 20))
    alarms = [any(mean_interval(band, looks=5).clear for band in bands) for bands in trials]
    assert 0.035 < np.mean(alarms) < 0.065


@pytest.mark.parametrize("values", [[], [0.3], [0.1] * 5])
def test_too_few_cases_settle_nothing(values):
    found = mean_interval(values)
    assert (found.low, found.high, found.clear) == (-math.inf, math.inf, False)
    assert more_cases_needed(found) is None


def test_the_cases_asked_for_settle_it_four_times_in_five():
    seen = mean_interval(0.02 + 0.1 * np.tile([1, -1], 15))
    assert not seen.clear
    total = seen.cases + more_cases_needed(seen)
    trials = np.random.default_rng(2).normal(seen.mean, seen.deviation, (1000, total))
    assert np.mean([mean_interval(x).clear for x in trials]) == pytest.approx(0.8, abs=0.04)
