import numpy as np
import pytest
from scipy import stats


def test_the_last_two_runs_are_paired_with_failures_as_zero(results):
    rng = np.random.default_rng(0)
    a = rng.uniform(0.5, 1, 60)
    b = a + rng.normal(0.1, 0.02, 60)
    results.add("old", a / 2)
    results.add("a", a)
    results.add("b", [None, *b[1:]])
    b[0] = 0
    found = results.json("compare")
    assert (found["a"], found["b"], found["verdict"], found["failed_b"]) == ("a", "b", "better", 1)
    expected = np.mean(b - a), *stats.ttest_rel(b, a).confidence_interval()
    assert (found["difference"], found["low"], found["high"]) == pytest.approx(expected, abs=1e-6)
    assert "a is worse than b." in results.text("compare", "b", "a")

    top = np.arange(60) % 30 >= 23
    band = stats.ttest_rel(b[top], a[top]).confidence_interval(0.95 ** (1 / 5))
    assert (found["bands"][4]["low"], found["bands"][4]["high"]) == pytest.approx(band, abs=1e-6)
    only = results.json("compare", "--where", "S>=576")
    assert only["difference"] == pytest.approx(found["bands"][4]["difference"])


def test_cases_are_matched_by_content_and_not_by_seed(results):
    scores = np.linspace(0.5, 1, 10)
    results.add("a", scores)
    results.add("renamed", scores[:1:-1], cases=range(9, 1, -1), seeds=range(8))
    results.add("other", scores, cases=range(50, 60), seeds=range(10))
    found = results.json("compare", "a", "renamed")
    assert (found["cases"], found["difference"], found["low"], found["high"]) == (8, 0, 0, 0)
    assert "2 cases left out" in results.text("compare", "a", "renamed")
    assert "no case in common" in results.error("compare", "a", "other")


def test_a_case_played_twice_counts_once(results):
    results.add("a", [1, 1])
    results.add("b", [0.5, None, 1], cases=[0, 0, 1], seeds=[0, 1, 2])
    found = results.json("compare")
    assert (found["cases"], found["difference"]) == (2, pytest.approx(-0.375))


def test_an_unclear_difference_says_what_would_settle_it(results):
    results.add("a", [1] * 30)
    results.add("b", [1.12, 0.92] * 15)
    # (1.96 + 0.84)² · (0.1017 / 0.02)² is 203 cases in all, and Student's t wants two more.
    assert results.json("compare")["more_cases"] == 175
    assert "No clear difference" in results.text("compare")


def test_a_band_that_goes_the_other_way_is_named(results):
    results.add("a", [1] * 90)
    results.add("b", [(0.8 if k % 30 < 3 else 1.2) + k / 1e4 for k in range(90)])
    assert "But B is clearly worse at S 1-9." in results.text("compare")


def test_lower_is_better_when_minimising(results):
    results.add_tours("a", [200 + k for k in range(20)])
    results.add_tours("b", [100] * 20)
    found = results.json("compare")
    assert found["difference"] == pytest.approx(1 - np.mean(100 / np.arange(200, 220)))
    assert [band["label"] for band in found["bands"]][::4] == ["10-13", "26-29"]


def test_cases_cannot_be_chosen_by_their_outcome(results):
    results.add("a", [1] * 5)
    assert "no earlier run" in results.error("compare")
    results.add("b", [1] * 5)
    assert "outcome" in results.error("compare", "--where", "relative<1")
    assert "outcome" in results.error("compare", "--by", "wrong")
