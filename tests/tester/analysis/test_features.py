"""Which feature the bands follow, several `--by`, and `compare --split`."""

import numpy as np
import pytest

from ahc022 import Workbench

K = np.arange(90)
E = (10 + K) * 7 % 9


@pytest.fixture
def pair(results):
    """`flex` is better where E <= 2, and worse elsewhere. The scores grow with N."""
    results.configure_tours('[features]\nE = "N * 7 % 9"')
    results.add_tours("multi", 1000 + 10 * K)
    results.add_tours("flex", (1000 + 10 * K) * np.where(E <= 2, 0.8, 1.25))
    return results


def test_bands_follow_the_feature_that_explains_the_differences(pair):
    assert pair.json("list")["runs"][0]["by"] == ["E"]
    assert {band["by"] for band in pair.json("compare")["bands"]} == {"E"}
    assert {group["by"] for group in pair.json("show")["groups"]} == {"E"}
    assert "But B is clearly better at E 0-1" in pair.words("compare")


def test_one_run_s_bands_follow_its_scores(results):
    results.configure_tours('[features]\nE = "N * 7 % 9"')
    results.add_tours("only", 1000 + 100 * E + K)
    assert results.text("show").split("\n\n")[2].startswith("E ")


def test_choosing_the_feature_makes_no_more_false_differences(results):
    formulas = "".join(f'x{k} = "N ** 2 * {k} % 101"\n' for k in range(2, 22))
    results.configure_tours(f"[features]\n{formulas}")
    rng = np.random.default_rng(0)
    for k in range(15):
        results.add_tours(f"r{k}", rng.normal(1000, 30, 90))
    bench, alarms = Workbench(), []
    for a, b in zip(*np.triu_indices(15, 1), strict=True):
        comparison = bench.compare(f"r{a}", f"r{b}")
        [gaps] = comparison.gaps(comparison.buckets())
        alarms.append(any(gap.difference.clear for gap in gaps))
    assert np.mean(alarms) <= 0.06


def test_a_second_by_adds_to_the_first(pair):
    both = ("--by", "E", "--by", "N")
    [board, e, n] = (
        pair.json("list", *by)["runs"][0]["bands"] for by in (both, both[:2], both[2:])
    )
    assert board == {f"E {k}": v for k, v in e.items()} | {f"N {k}": v for k, v in n.items()}
    assert "E 0-1" in pair.words("list", *both) and "N 10-27" in pair.words("list", *both)
    for command, key in (("show", "groups"), ("compare", "bands")):
        assert [each["by"] for each in pair.json(command, *both)[key]] == ["E"] * 9 + ["N"] * 10
        headings = [line.split()[:2] for line in pair.text(command, *both).splitlines()]
        assert ["E", "cases"] in headings and ["N", "cases"] in headings
    alone, beside = (pair.json("compare", *by)["bands"][0] for by in (both[2:], both[2:] + both))
    assert beside["low"] < alone["low"]


@pytest.mark.parametrize("words", ["show --cases", "show", "list --cases", "compare"])
def test_a_feature_that_never_varies_is_left_out_of_tables(pair, words):
    assert "seed N E" in pair.words(*words.split())
    assert pair.json("show")["cases"][0]["M"] == 5


def test_a_split_says_which_run_to_use_where(pair):
    split = pair.json("compare", "--split")["split"]
    assert [split[key] for key in ("feature", "threshold", "below")] == ["E", 2, "flex"]
    assert split["low"] < split["gain"] == pytest.approx(0.2 / 3) and split["high"] < 0.09
    assert (
        "Use flex where E <= 2, and multi elsewhere: 1.000, against 0.933 for multi alone "
        "(1.000 if you always knew)."
    ) in pair.words("compare", "--split")
    assert "split" not in pair.json("compare")


@pytest.mark.parametrize("order", [("flex", "multi"), ("multi", "flex")])
def test_a_gain_is_positive_also_where_lower_is_better(pair, order):
    split = pair.json("compare", *order, "--split", "--measure", "total")["split"]
    multi = 1000 + 10 * K
    assert (split["below"], split["alone"], split["value_alone"]) == ("flex", "multi", multi.mean())
    assert split["gain"] == pytest.approx(np.mean(0.2 * multi * (E <= 2)))
    assert split["value"] == pytest.approx(multi.mean() - split["gain"])


def test_no_split_is_claimed_where_one_run_is_never_worse(pair):
    pair.add_tours("better", (1000 + 10 * K) * np.where(E <= 2, 0.8, 1))
    assert pair.json("compare", "multi", "better", "--split")["split"] is None
    assert "No split helps" in pair.words("compare", "multi", "better", "--split")
    assert "no feature varies" in pair.words("compare", "--split", "--where", "N=12")


def test_load_is_no_reason_to_split_one_solver(results):
    for name, sign in (("a", 1), ("b", -1)):
        results.add_tours(name, 1000 + sign * (K - 45), version="same")
    assert results.json("compare", "--split")["split"] is None
