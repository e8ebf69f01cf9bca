import numpy as np
import pytest
from scipy.stats import norm

from ahc022.solver.likelihood import FLOOR, chances, update


@pytest.mark.parametrize("S", [1, 2, 37, 900])
def test_chances_match_scipy_into_the_far_tails(S):
    gap = abs(np.arange(1001)[:, None] - np.arange(1001))
    expected = norm.sf((gap - 0.5) / S) - norm.sf((gap + 0.5) / S)
    expected[0] = norm.cdf(0.5, np.arange(1001), S)
    expected[1000] = norm.sf(999.5, np.arange(1001), S)
    np.testing.assert_allclose(chances(S), np.maximum(expected, FLOOR), rtol=1e-9)
    np.testing.assert_allclose(chances(S).sum(axis=0), 1, rtol=1e-11)


def test_chances_match_simulated_readings():
    noise = np.rint(np.random.default_rng(0).normal(0, 3, 200_000)).astype(int)
    counts = np.bincount((2 + noise).clip(0, 1000), minlength=1001)
    np.testing.assert_allclose(counts / noise.size, chances(3)[:, 2], atol=0.004)


def test_a_row_never_underflows_and_a_wild_reading_can_be_outvoted():
    row, temperatures = np.ones(2), [100, 900]
    for value in [900] * 500 + [100] * 2:
        update(row, chances(1)[value, temperatures])
        assert row.max() == 1
    assert row.argmax() == 0
