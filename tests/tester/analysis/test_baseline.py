import shutil
from pathlib import Path

import pytest

from ahc022.solver.table import Rule
from ahc022.tester.store.snapshot import File, Snapshot


def test_a_run_is_compared_with_the_best_full_one(results):
    results.add_tours("good", [100] * 100)
    results.add_tours("poor", [200] * 100)
    results.add_tours("stopped", [90] * 40, planned=100)
    results.add_tours("elsewhere", [1] * 100, cases=range(95, 195))
    results.add_tours("recheck", [50] * 11)
    assert "Against good " in results.summary("recheck")
    results.add_tours("new", [150] * 100)
    assert "Against good (the best other run): worse" in results.summary("new")
    assert "on 100 shared cases" in results.summary("new")


def test_a_recheck_is_no_baseline_and_is_listed_last(results):
    results.add_tours("recheck", [50] * 11)
    results.add_tours("new", [150] * 100)
    assert "Against" not in results.summary("new")
    assert [run["name"] for run in results.json("list")["runs"]] == ["new", "recheck"]


def test_one_run_is_pinned_at_a_time(results):
    for name, score in [("a", 300), ("b", 200), ("c", 100), ("new", 150)]:
        results.add_tours(name, [score] * 30)
    assert "no run is pinned" in results.error("show", "pinned")
    results.text("show", "a", "--pin")
    results.text("show", "b", "--pin")
    assert "Against b (pinned): better" in results.summary("new")
    assert "Against c " in results.summary("b")
    assert results.json("compare", "pinned")["a"] == "b"
    assert [run["name"] for run in results.json("list")["runs"] if "pinned" in run["marks"]] == [
        "b"
    ]
    results.text("show", "pinned", "--unpin")
    assert "Against c " in results.summary("new")


def test_a_comment_can_be_changed_and_nothing_else_does(results):
    shutil.copytree(Path(__file__).parents[1] / "fixtures/format-1", results.root)
    before = results.json("show")
    results.text("show", "-c", "提出 [b]")
    assert results.json("show") == before | {"comment": "提出 [b]"}
    assert results.json("show", "--comment", "")["comment"] == ""


@pytest.fixture
def rerun(results):
    def rerun(params=({"T": 1},), version="v1", weights="w1", **info):
        rules = tuple(map(Rule, params))
        results.add_tours("a", [100 + k for k in range(30)], version="v1", params=(Rule({"T": 1}),))
        results.add_tours("b", [90] * 30, version=version, params=rules, **info)
        for name, digest in (("a", "w1"), ("b", weights)):
            Snapshot("v1", {"nets/w.bin": File(digest, 1, 0, 0)}).save(results.root / name)
        return results.words("compare")

    return rerun


def test_the_same_solver_twice_is_never_called_better(results, rerun):
    text = rerun(params=({"T": 5}, {"T": 1}))
    assert "same version and values: the difference is noise or load" in text
    assert "better" not in text + results.summary("b").rpartition("Against")[2]
    assert results.json("compare")["same_solver"]


@pytest.mark.parametrize("change", [{"version": "v2"}, {"version": ""}, {"params": ({"T": 2},)}])
def test_another_version_or_value_is_another_solver(rerun, change):
    text = rerun(**change)
    assert "b is better than a." in text
    assert "noise" not in text


@pytest.mark.parametrize(
    ("change", "named"), [({"weights": "w2"}, "nets/w.bin"), ({"time_limit": 9}, "their time")]
)
def test_what_else_differs_is_named(results, rerun, change, named):
    assert f"They differ only in {named}" in rerun(**change)
    assert not results.json("compare")["same_solver"]
