import re

import numpy as np
import pytest
from scipy import stats

from ahc022.cli import main
from ahc022.tester.core.problem import MEASURES


@pytest.fixture
def split(results):
    """Minimised. `small` wins 30 small cases by half, and `large` wins 10 large ones by a tenth."""
    results.add_tours("small", [10] * 30 + [10_000 + k for k in range(10)])
    results.add_tours("large", [20] * 30 + [9_000] * 10)
    return results


@pytest.mark.parametrize(
    ("measure", "best", "value"),
    [
        ("total", "large", (20 * 30 + 90_000) / 40),
        ("relative", "small", (30 + np.sum(9000 / np.arange(10_000, 10_010))) / 40),
        ("rank", "small", (30 + 10 / 2) / 40),
        ("log", "small", (30 + np.log10(np.arange(10_000, 10_010)).sum()) / 40),
    ],
)
def test_every_command_follows_the_measure_and_names_it(split, measure, best, value):
    split.configure_tours(f'measure = "{measure.upper()}"')
    first = split.json("list")["runs"][0]
    assert (first["name"], first["measure"], first["marks"][0]) == (best, measure, "best")
    assert first["value"] == pytest.approx(value)
    shown = split.json("show", "best")
    assert (shown["name"], shown["summary"]["value"]) == (best, pytest.approx(value))
    assert split.json("compare")["verdict"] == ("better" if best == "large" else "worse")
    for command in ("list", "show", "compare"):
        assert measure in split.text(command).lower()
    assert measure in split.summary("large").lower()


def test_the_option_overrides_the_settings_and_old_keys_stay_relative(split):
    plain = split.json("show"), split.json("compare"), split.json("list", "large")["runs"][0]
    split.configure_tours('measure = "log"')
    show, compare = (split.json(verb, "--measure", "total") for verb in ("show", "compare"))
    row = split.json("list", "large", "--measure", "total")["runs"][0]
    assert {show["measure"], compare["measure"], row["measure"]} == {"total"}
    for key in ("relative", "low", "high", "score"):
        assert show["summary"][key] == plain[0]["summary"][key]
    assert [g["shrunk"] for g in show["groups"]] == [g["shrunk"] for g in plain[0]["groups"]]
    assert compare["relative_a"] == plain[1]["relative_a"]
    assert row["bands"] == pytest.approx(plain[2]["bands"])


def test_a_difference_in_total_has_the_scores_own_sign(split):
    a, b = np.r_[[10] * 30, 10_000:10_010], np.r_[[20] * 30, [9_000] * 10]
    found = split.json("compare", "--measure", "total")
    expected = np.mean(b - a), *stats.ttest_rel(b, a).confidence_interval()
    assert (found["difference"], found["low"], found["high"]) == pytest.approx(expected)
    assert "B - A = -243.6 " in split.text("compare", "--measure", "total")


def test_a_verdict_says_when_the_total_disagrees_unless_the_measure_is_chosen(split):
    assert "The total score disagrees: by it, large is better" in split.words("compare")
    assert "The total score disagrees" in split.summary("large")
    assert split.json("compare")["total_disagrees"]
    assert "total" not in split.text("compare", "--measure", "relative")
    split.add_tours("worse", [40] * 30 + [20_000] * 10)
    assert "total" not in split.text("compare")


@pytest.mark.parametrize("setting", ['measure = "sum"', "measure = 3"])
def test_an_unknown_measure_is_refused_with_its_line(split, setting):
    split.configure_tours(setting)
    assert "line 6: measure must be" in split.error("list")


def test_easy_cases_do_not_make_a_run_best_by_total(results):
    results.add_tours("all", [10] * 40 + [1000] * 40)
    results.add_tours("easy half", [11] * 40)
    assert results.json("show", "best", "--measure", "total")["name"] == "all"


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize(("maximize", "sign"), [(True, 1), (True, -1), (False, 1), (False, -1)])
def test_failing_the_hard_cases_never_helps(results, measure, maximize, sign):
    scores = sorted((sign * 10**k for k in range(1, 9)), reverse=maximize)
    results.add_tours("whole", scores, maximize=maximize)
    results.add_tours("fails", scores[:5] + [None] * 3, maximize=maximize)
    whole, fails = results.json("list", "--measure", measure)["runs"]
    assert (whole["name"], whole["marks"], fails["only_best_count"]) == ("whole", ["best"], 0)
    found = results.json("compare", "--measure", measure)
    lower_is_better = not maximize and measure in ("total", "log")
    assert (found["difference"] > 0) == lower_is_better
    best_first = ["--reverse"] if maximize else []
    cases = results.json("show", "--sort", "score", *best_first)["cases"]
    assert [case["status"] for case in cases] == ["AC"] * 5 + ["RE"] * 3


def test_a_crash_does_not_lift_a_negative_mean(results):
    results.add_tours("a", [-100, None] * 5, maximize=True)
    assert results.json("show")["summary"]["score"] == -150
    assert "A failed case counts as a score of -200" in results.words("list")
    assert "Mean score -150. A failed case counts" in results.summary("a")


def test_a_minimised_mean_that_leaves_failures_out_is_marked(results):
    results.add_tours("a", [100, None])
    assert " (100) " in results.text("list")
    assert "Mean score 100 without the failed cases." in results.summary("a")
    assert results.json("show", "--measure", "total")["summary"]["value"] == 150


def test_a_failure_is_not_a_low_score_in_a_filter(results):
    results.add_tours("a", [5, None, 50])
    assert [case["seed"] for case in results.json("show", "--where", "score<10")["cases"]] == [0]


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("scores", [[], [None], [0], [None] * 9, [0, -3, None, 1e17, 1e-9, 7]])
def test_every_view_copes_with_odd_scores(results, measure, scores):
    results.configure_tours(f'measure = "{measure}"')
    results.add_tours("a", scores[::-1])
    results.add_tours("b", scores)
    views = ["list", "list --cases", "list --by N,M", "show", "show --by N,M", "show --cases"]
    for view in views + ["compare", "compare --by N,M", "recommend"] * bool(scores):
        assert not re.search(r"\b(nan|inf)\b", results.text(*view.split()))
        assert results.json(*view.split())
    assert "b: " in results.summary("b")


@pytest.mark.parametrize("verb", ["list", "show", "compare", "rate", "recommend"])
def test_nothing_speaks_of_ahc022_in_another_contest(split, capsys, verb):
    text = split.text(verb)
    with pytest.raises(SystemExit):
        main([verb, "--help"])
    text += capsys.readouterr().out.replace("\nonly for AHC022:\n", "")
    assert not re.search(r"\b(L|S|AHC022|wrong answer)\b", text)
