import numpy as np
import pytest
from rich.cells import cell_len

from ahc022 import Workbench
from ahc022.solver.table import Rule


def test_runs_are_ranked_with_their_bands_and_failures(results):
    results.add("weak", [0.5] * 29 + [None], comment="first try")
    results.add("strong", [1.2] * 3 + [1.0] * 27)
    results.add("half", [0.8] * 15, planned=30)
    strong, half, weak = results.json("list")["runs"]
    assert (strong["marks"], half["marks"], weak["failed"]) == (["best"], ["latest", "partial"], 1)
    assert list(strong["bands"].values()) == pytest.approx([1.2, 1, 1, 1, 1])
    assert weak["relative"] == pytest.approx(0.5 * 29 / 30)
    assert half["bands"]["576-900"] is None
    text = results.text("list")
    assert "15/30" in text
    assert "first try" in text
    assert results.json("list", "--sort", "time", "-n", 1)["runs"] == [half]


def test_the_stored_best_moves_as_runs_are_added(results):
    results.add("a", [0.5, 0.5])
    assert results.json("list")["runs"][0]["best"] == 1
    results.add("b", [1.0, 0.25])
    assert [run["best"] for run in results.json("list")["runs"]] == pytest.approx([0.75, 0.75])


def test_a_failure_is_not_the_best_when_minimising(results):
    results.add_tours("a", [100, None, None])
    results.add_tours("b", [200, 50, None])
    b, a = results.json("list")["runs"]
    assert (a["relative"], b["relative"]) == pytest.approx((1 / 3, 1.5 / 3))
    assert (a["score"], b["score"]) == (100, 125)
    assert "N 10" in results.text("list")


def test_problems_in_one_folder_are_kept_apart(results):
    results.add("ours", [0.5] * 4)
    results.add_tours("theirs", [7] * 4)
    assert [(run["name"], run["best"]) for run in results.json("list")["runs"]] == [
        ("ours", 1),
        ("theirs", 1),
    ]
    assert "minimises" in results.error("compare", "ours", "theirs")


def test_best_is_neither_one_lucky_case_nor_a_run_without_rivals(results):
    results.add("good", [1.0] * 40)
    results.add("lucky", [1.5])
    assert Workbench(results=results.root).index().find("best").name == "good"
    results.add_tours("a", [10] * 39 + [30])
    results.add_tours("b", [20] * 40)
    results.add_tours("elsewhere", [99] * 40, cases=range(100, 140))
    assert Workbench(results=results.root).index().find("best").name == "a"


def test_a_damaged_run_does_not_hide_the_others(results):
    results.add("a", [1])
    results.add("b", [1])
    (results.root / "b/run.json").write_text("{")
    assert [run["name"] for run in results.json("list")["runs"]] == ["a"]
    assert "run.json" in results.error("show", "b")


@pytest.mark.parametrize("add", ["add", "add_tours"])
@pytest.mark.parametrize("scores", [[], [None], [1], [None] * 9, [1] * 9])
def test_every_command_copes_with_next_to_nothing(results, add, scores):
    assert "no runs" in results.text("list")
    assert "no runs" in results.error("rate")
    for name in "ab":
        getattr(results, add)(name, scores)
        paired = ["compare"] if scores and name == "b" else []
        for command in ["list", "show", "rate", *paired, *["recommend"] * bool(scores)]:
            assert ("more runs" if command == "rate" else name) in results.text(command)
            assert results.json(command)


def test_parameters_are_shown_as_they_took_effect(results):
    params = Rule({"x": 1, "y": 2}), Rule({"x": 3}), Rule({"y": "low"}, {"S": (1, 9)})
    results.add("a", [1], params=params)
    assert results.json("list")["runs"][0]["params"] == "x=3 y=2; y=low where S=1-9"


@pytest.mark.parametrize("measure", ["relative", "total"])
@pytest.mark.parametrize(("add", "size"), [("add", 1), ("add_tours", 1.234567e12)])
@pytest.mark.parametrize("columns", [100, 120], ids=["pipe", "terminal"])
def test_each_run_has_one_line_of_120_columns(results, monkeypatch, add, size, measure, columns):
    monkeypatch.setattr("ahc022.tester.views.table.TABLE_WIDTH", columns)
    names = ["annealing-with-restarts-and-two-opt-v12", "20300101-120000", "焼きなまし-高温"]
    scores = size * np.random.default_rng(0).uniform(0.5, 1, (3, 120))
    params = (Rule({"START_TEMPERATURE": 1234.5, "END_TEMPERATURE": 0.001, "MODE": "careful"}),)
    getattr(results, add)(names[0], scores[0], params=params)
    getattr(results, add)(names[1], scores[1], comment="a long comment, " * 20)
    getattr(results, add)(names[2], scores[2, :100], planned=3000, comment="温度を上げた" * 20)
    results.text("show", names[0], "--pin")
    text = results.text("list", "--measure", measure)
    assert max(map(cell_len, text.splitlines())) <= 120
    first, second = text.split("\n\n")
    for rows in (first.splitlines()[2:], second.splitlines()[1:4]):
        assert sorted(row.split()[0] for row in rows) == sorted(names)
    assert "pinned) " in first and "(latest, partial) " in first
    assert "prints the whole of a note" in " ".join(second.split())


def test_another_contest_s_tables_have_no_column_of_ahc022(results):
    results.add_tours("a", range(10, 40))
    results.add_tours("b", range(11, 41))
    for command in ("list", "show", "show --cases", "compare"):
        words = results.text(*command.split()).split()
        assert not {"contest", "contest:", "placement", "readings", "wrong", "clean"} & {*words}
    assert "--costs is for AHC022" in results.error("show", "--costs")
    assert "another format" in results.error("show", "--costs", "--csv")
