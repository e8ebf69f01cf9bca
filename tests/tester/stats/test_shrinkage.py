import numpy as np
import pytest

from ahc022.tester.stats.shrinkage import shrink, shrink_means, shrink_rates


@pytest.mark.parametrize("v", [0.1, 0.6, 50])
def test_equal_variances_give_the_textbook_rule(v):
    x = np.random.default_rng(0).normal(size=12)
    k = max(0, 1 - v * (12 - 3) / np.sum((x - x.mean()) ** 2))
    assert shrink(x, v) == pytest.approx(x.mean() + k * (x - x.mean()), abs=1e-6)


def test_a_trend_costs_its_coefficients():
    t = np.arange(8)
    x = t + np.random.default_rng(0).normal(size=8)
    line = np.polyval(np.polyfit(t, x, 1), t)
    k = 1 - 0.1 * (8 - 2 - 2) / np.sum((x - line) ** 2)
    assert shrink(x, 0.1, along=t) == pytest.approx(line + k * (x - line))


def test_few_or_exact_means_are_left_alone():
    assert shrink([1, 5, 2], 10).tolist() == [1, 5, 2]
    assert shrink([1, 5, 2, 7], 0).tolist() == [1, 5, 2, 7]
    assert shrink([1, 5, 2, 7, 3], [0, 9, 9, 9, 9])[0] == pytest.approx(1)
    assert shrink_means([0.5], [0]).tolist() == [0.5]


@pytest.mark.parametrize("cases", [30, 100])
def test_small_buckets_come_closer_to_a_truth_with_a_trend(cases):
    rng = np.random.default_rng(1)
    along = np.arange(30)
    errors = np.zeros(4)
    for _ in range(30):
        truth = 0.9 - 0.02 * along + rng.normal(0, 0.02, 30)
        bucket = np.r_[along, rng.integers(30, size=cases - 30)]
        values = rng.normal(truth[bucket], 0.05 + 0.005 * bucket)
        events = rng.random(cases) < truth[bucket]
        raw = [np.bincount(bucket, y) / np.bincount(bucket) for y in (values, events)]
        shrunk = shrink_means(values, bucket, along), shrink_rates(events, bucket, along)
        errors += [np.sum((estimate - truth) ** 2) for estimate in (*raw, *shrunk)]
    assert (errors[2:] < 0.45 * errors[:2]).all()


def test_a_real_step_survives_in_large_buckets():
    truth = np.where(np.arange(30) == 12, 0.5, 1.0)
    bucket = np.repeat(np.arange(30), 100)
    values = np.random.default_rng(2).normal(truth[bucket], 0.1)
    assert shrink_means(values, bucket, np.arange(30)) == pytest.approx(truth, abs=0.04)


def test_the_winners_curse_is_corrected():
    rng = np.random.default_rng(3)
    truth = rng.normal(0, 0.5, (100, 40))
    seen = rng.normal(truth, 1)
    best = np.arange(100), seen.argmax(axis=1)
    assert np.mean(seen[best] - truth[best]) > 1.5
    assert abs(np.mean(np.array([shrink(x, 1) for x in seen])[best] - truth[best])) < 0.2
