import shlex
import zlib

import numpy as np
import pytest

from ahc022 import Workbench
from ahc022.tester.analysis.groups import by_value
from ahc022.tester.core.game import Outcome
from ahc022.tester.core.problem import Problem
from ahc022.tester.store.layout import RunInfo, record_of


@pytest.fixture
def three(results):
    results.add_tours("a", [10, 20, None, None])
    results.add_tours("b", [10, 25, 30, None])
    results.add_tours("c", [40, 15], cases=[2, 1])
    return results


def test_the_table_of_cases_by_runs_marks_each_best(three):
    rows = [line.split() for line in three.text("list", "a", "b", "c", "--cases").splitlines()]
    assert rows[:5] == [
        ["seed", "N", "a", "b", "c"],
        ["0", "10", "10*", "10*", "-"],
        ["1", "11", "20", "25", "15*"],
        ["2", "12", "RE", "30*", "40"],
        ["3", "13", "RE", "RE", "-"],
    ]
    assert "best stored 0 10 10* 10 1 11 20 15 " in three.words("list", "a", "--cases")
    cases = three.json("list", "--cases", "--where", "status!=AC")["cases"]
    assert [(case["seed"], case["scores"], case["best_runs"]) for case in cases] == [
        (2, {"a": None, "b": 30, "c": 40}, ["b"]),
        (3, {"a": None, "b": None}, []),
    ]


def test_best_and_only_best_are_counted(three):
    runs = three.json("list", "--sort", "name")["runs"]
    assert [(run["best_count"], run["only_best_count"]) for run in runs] == [(1, 0), (2, 1), (1, 1)]


def test_a_two_way_table_has_each_cells_mean(results):
    scores = np.random.default_rng(0).integers(100, 999, 60)
    results.add_tours("a", scores)
    results.add_tours("b", scores + 7 * (np.arange(60) % 3 == 0))
    by = "--by", "N % 2, max(seed % 3, 0)", "--measure", "total"
    groups = results.json("show", "a", *by)["groups"]
    expected = {f"{k % 2}, {k % 3}": scores[k::6].mean() for k in range(6)}
    assert {group["label"]: group["value"] for group in groups} == pytest.approx(expected)
    row = " ".join(f"{expected[f'1, {k}']:.4g} (10)" for k in range(3))
    assert f" 1 {row} " in results.words("show", "a", *by).replace(".0 ", " ")
    assert " 1 +7.000* (10) +0.000 (10) +0.000 (10) " in results.words("compare", *by)
    assert "outcome" in results.error("compare", "--by", "N, score / N")
    assert "one column, or by two" in results.error("show", "--by", "N,M,seed")


def test_formulas_sort_and_filter_with_or_without_a_name(results):
    results.add_tours("a", [1] * 6)
    results.configure_tours('[features]\nodd = "N % 2"')
    for name in ("odd", "N % 2"):
        cases = results.json("show", "--sort", name, "--where", f"{name} + seed > 1")["cases"]
        assert [case["seed"] for case in cases] == [2, 4, 1, 3, 5]
        assert list(results.json("list", "--by", name)["runs"][0]["bands"]) == ["0", "1"]


def test_a_feature_added_later_reads_each_input_once(results, monkeypatch):
    results.configure_tours("")
    contest = Workbench()
    plan = [contest.problem.case_of(b"5 %d %d\n" % (k, 7 * k), k) for k in range(4)]
    info = RunInfo(record_of(contest.problem), "2030-01-01T00:00:00+00:00", len(plan))
    for name in "abc":
        with contest.store.create(name, info, plan, {}) as writer:
            for index, case in enumerate(plan):
                writer.add(index, Outcome("AC", 1, key=case.key))
    settings = contest.settings.path
    settings.write_text(settings.read_text().replace('"N"]', '"N", "Q"]'))
    read, reads = Problem.read_features, []
    monkeypatch.setattr(Problem, "read_features", lambda *a: reads.append(a[1]) or read(*a))
    for run in results.json("list", "--by", "Q")["runs"]:
        assert list(run["bands"]) == ["0", "7", "14", "21"]
    assert reads == [zlib.decompress(case.packed) for case in plan]


def test_data_values_keep_their_digits_and_sort_as_numbers_beside_nan(results):
    values = [100, "nan", 9, 0.000117, "-nan", "inf", 1.23456e-9]
    results.add_tours("a", [1] * 7, notes=lambda k: {"data": {"temp": values[k]}})
    rows = results.text("show", "--sort", "temp").splitlines()[1:]
    shown = ["1.23456e-09", "0.000117", "9", "100", "inf", "-", "-"]
    assert [row.split()[-1] for row in rows] == shown
    assert results.json("show", "--by", "temp")["groups"][-1]["label"] == "none"


def test_one_seed_at_several_fixed_values_can_be_addressed(results):
    results.add("a", [1] * 4, [0, 1, 2, 0], [7, 7, 8, 7], lambda k: {"output": b"%d" % k})
    games = Workbench(results=results.root).index().table("a")
    addresses = [games.address(row) for row in range(4)]
    assert [results.text("show", *words, "--output") for words in addresses] == list("0120")
    assert (addresses[1], addresses[2]) == (["--seed", "7", "--where", "L=11"], ["--seed", "8"])
    assert shlex.join(addresses[1]) in results.error("show", "--seed", 7, "--output")


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([1.27711, 9.875, 10.0926, 19.5155], ["1.28-9.88", "10.1-19.5"]),
        ([1.00001, 1.00002, 1.00003, 1.00004], ["1.00001-1.00002", "1.00003-1.00004"]),
        ([-4, -3, 12345, 12346], ["-4..-3", "12345-12346"]),
    ],
)
def test_labels_are_as_short_as_tells_them_apart(values, labels):
    assert by_value("x", np.array(values, float), 2, 2).labels == labels
