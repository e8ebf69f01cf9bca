"""Runs that each release stored: `full`, and `stopped` after two of the same four cases."""

import json
import re
import shutil
from pathlib import Path

import pytest

from ahc022.tester.store.folder import Store

FIXTURES = Path(__file__).parents[1] / "fixtures"
GAMES = [("AC", 30), ("AC", 33), ("RE", 0), ("AC", 39)]
each_format = pytest.mark.parametrize(
    "project", ["format-1-contest", "format-2", "format-3", "format-4"], indirect=True
)
format_1 = pytest.mark.parametrize("project", ["format-1-contest"], indirect=True)


@pytest.fixture
def project(request, here, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIXTURES / request.param, "moved"))
    return Store(Path("stored"))


def games(run):
    return run.cases[["status", "score"]].tolist()


@each_format
def test_it_opens_whole(project):
    run = project.open("full")
    assert (games(run), run.cases["N"].tolist()) == (GAMES, [10, 11, 12, 13])
    assert (run.input(1), run.output(1)) == (Path("in/0001.txt").read_bytes(), b"33\n")
    assert (run.stderr(1), run.data) == (b"[DATA] n = 11\n", {"n": [10, 11, 12, 13]})
    assert run.messages[2].startswith("exited with code 1")
    assert run.source()["solver.sh"] == Path("solver.sh").read_bytes()
    assert (run.info.params[0].values, run.lacking) == ({"K": "3"}, [])


@each_format
def test_it_compares_with_a_new_run_and_stays_as_it_is(project, here):
    before = {path: path.read_bytes() for path in Path("stored/full").iterdir()}
    here("run", "--name", "new", "--set", "K=4")
    found = json.loads(here("compare", "full", "new", "--json")[1])
    assert (found["cases"], found["relative_a"]) == (4, pytest.approx(0.75 * 0.75))
    assert before == {path: path.read_bytes() for path in before}


@each_format
def test_it_is_kept_apart_from_another_scorer_until_it_is_scored_again(project, here):
    Path("score.sh").write_text('echo "Score = $(($(cat "$2") * 2))"')
    here("run", "--name", "new", "--set", "K=3")
    assert "judged differently" in here("compare", "full", "new")[2]
    here("run", "--rescore", "full", "stopped")
    here("run", "--resume", "stopped-rescored")
    for name in ("full-rescored", "stopped-rescored")[: project.open("full").info.format]:
        assert games(project.open(name)) == games(project.open("new"))
        assert json.loads(here("compare", name, "new", "--json")[1])["difference"] == 0


@pytest.mark.parametrize("project", ["format-2", "format-3", "format-4"], indirect=True)
def test_it_resumes_races_and_keeps_its_limit(project, here):
    Path("solver.sh").write_text("echo 1")
    here("run", "--resume", "stopped")
    run = project.open("stopped")
    assert (games(run), run.info.time_limit) == (GAMES, 100)
    assert "cannot change" in here("run", "--resume", "stopped", "--time-limit", 2)[2]
    race = json.loads(here("run", "--vs", "full", "--measure", "total", "--json")[1])["race"]
    assert race["difference"] == (4 - 30 - 33 - 39) / 4


@pytest.mark.parametrize("project", ["format-3"], indirect=True)
def test_format_3_keeps_its_verdict_and_how_it_was_played(project):
    run = project.open("stopped")
    assert (run.verdict["opponent"], run.verdict["games"], run.info.jobs) == ("full", 4, 1)


@pytest.mark.parametrize("project", ["format-4"], indirect=True)
def test_format_4_keeps_its_time_scale_its_traces_and_its_computed_features(project):
    run = project.open("long")
    assert (run.info.time_scale, run.trace(1)) == (2, {"t": [1], "n": [11]})
    assert (run.cases["E"].tolist(), project.open("full").info.time_scale) == ([10, 11, 12, 13], 1)


@format_1
@pytest.mark.parametrize("words", ["run --resume stopped", "run --vs full", "bundle --run full"])
def test_format_1_is_not_played_again_but_can_be_restored(project, here, monkeypatch, words):
    before = {path: path.read_bytes() for path in Path("stored").glob("[!.]*/*")}
    code, _, err = here(*words.split())
    assert (code, "Run it again" in err) == (2, True)
    assert before == {path: path.read_bytes() for path in Path("stored").glob("[!.]*/*")}
    here("source", "full", "--restore", "../old")
    shutil.copy("weight", "../old")
    monkeypatch.chdir("../old")
    cases = json.loads(here("run", "--json")[1])["cases"]
    assert [(case["status"], case["score"]) for case in cases] == GAMES


def test_a_generated_case_is_read_without_the_settings(desk, bench):
    bench.run(name="a", seeds=1, command="true")
    assert Store(desk.folder / "results").open("a").input(0) == bench["a"].input(seed=1) != b""


def test_the_manual_s_example(here):
    shutil.copytree(FIXTURES / "format-1" / "sample", "results/v1")
    manual = (Path(__file__).parents[3] / "docs" / "storage.md").read_text()
    *lines, mean, output = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1].splitlines()
    exec("\n".join(lines), names := {})
    assert eval(mean, names) == 0
    assert eval(output.replace("seed=7", "seed=3"), names).count(b"\n") > 60
