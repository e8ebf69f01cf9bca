import numpy as np
import pytest

from ahc022.tester.stats.split import best_threshold, most_telling


@pytest.mark.parametrize("seed", range(40))
def test_no_other_rule_gains_more(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(4, 40)
    x, d = rng.integers(-5, 6, (3, n)) * rng.choice([1, 1e-7, 123.456]), rng.normal(size=n)
    x[1, rng.random(n) < 0.2] = np.nan
    cuts = [row <= t for row in x for t in row[row < np.nanmax(row)]]
    found = best_threshold(x, d)
    total = d[(x[found.feature] <= found.value) == found.b_below].sum()
    assert total == pytest.approx(max(d[cut == side].sum() for cut in cuts for side in (0, 1)))


@pytest.mark.parametrize(
    ("low", "high", "value"), [(11, 12, 11), (0.00581, 0.00604, 0.0059), (-3, -2, -3), (5, 95, 50)]
)
def test_a_threshold_has_few_digits(low, high, value):
    assert best_threshold(np.array([[low, high]], float), np.array([1.0, -1])).value == value


@pytest.mark.parametrize("lead", [0, 0.3])
def test_luck_seldom_makes_a_split(lead):
    rng = np.random.default_rng(0)
    found = [best_threshold(rng.random((5, 60)), rng.normal(lead, 1, 60)) for _ in range(200)]
    assert np.mean([each.gain.low > 0 for each in found]) <= 0.05


def test_the_interval_holds_the_true_gain_of_the_rule():
    rng, covered = np.random.default_rng(0), []
    for _ in range(200):
        x = rng.random((3, 200))
        found = best_threshold(x, np.where(x[2] < 0.3, 1, -1) + rng.normal(size=200))
        assert (found.feature, found.b_below) == (2, True)
        covered.append(found.gain.low < 0.3 - abs(found.value - 0.3) < found.gain.high)
    assert 0.9 < np.mean(covered) < 0.99


def test_bands_are_chosen_by_an_effect_and_seldom_by_luck():
    rng = np.random.default_rng(0)

    def chosen(effect):
        cuts = rng.integers(5, size=(4, 1, 100))
        return most_telling([effect * (cuts[2, 0] == 1) + rng.normal(size=100)], cuts)

    assert np.mean([chosen(0) is not None for _ in range(1000)]) < 0.06
    assert np.mean([chosen(2) == 2 for _ in range(100)]) > 0.95
