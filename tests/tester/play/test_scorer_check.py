"""Scores of two scorers or testers are mixed only if the two agree."""

import json
import os
from pathlib import Path

import pytest

from ahc022.tester.store.folder import Store

SCORED = 'scorer = "./score {in} {out}"'
HOSTED = 'tester = "./host"'
# The score is the solver's number, times tools/scale, plus the input.
SCORE = '#!/bin/sh\necho "Score = $(($(cat "$2") * $(cat tools/scale) + $(cat "$1")))"\n'
HOST = """#!/bin/sh
read n; v=$(echo "$n" | "$@")
ECHO
echo "Score = $((v * $(cat tools/scale) + n))" >&2
"""


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    Path(name).chmod(0o755)


def settings(tool, more=""):
    top = 'command = "./s"\njobs = 1\ntime_limit = 100\n'
    write("ahc022.toml", f'{top}[problem]\ninputs = "in"\nobjective = "max"\n{tool}\n{more}\n')


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch, here):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    settings(SCORED)
    write("score", SCORE)
    write("tools/scale", "1")
    write("s", "#!/bin/sh\necho '[DATA] x = 4' >&2; echo 10")
    for k in range(4):
        write(f"in/{k:04}.txt", f"{k}\n")


@pytest.fixture
def run(here):
    def call(name):
        code, _, err = here("run", "--name", name)
        assert code in (0, 1), err
        return err

    return call


def stored(name):
    return Store(Path("results")).open(name)


def scores(name):
    return stored(name).cases["score"].tolist()


def keep_records(name, count):
    records, size = Path(f"results/{name}/cases.bin"), stored(name).record_type.itemsize
    records.write_bytes(records.read_bytes()[: count * size])


CHANGES = {
    "script": lambda: write("score", SCORE.replace("+", "+ 1 +")),
    "file behind it": lambda: write("tools/scale", "2"),
    "one case only": lambda: write("score", SCORE.replace('$(cat "$1")', '$(cat "$1") % 3')),
    "pattern": lambda: settings(SCORED, r"score_pattern = 'Score = (\d)'"),
    "lowest score": lambda: settings(SCORED, "lowest_score = 11"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_scorer_that_scores_otherwise_is_kept_apart(here, run, change):
    run("a")
    CHANGES[change]()
    assert "ahc022 run --rescore a" in run("b")
    for words in (["compare"], ["compare", "a", "b"]):
        code, _, err = here(*words)
        assert (code, "scorer" in err, "--rescore a" in err) == (2, True, True)
    for name in "ab":  # neither is measured against the other's scores
        cases = json.loads(here("show", name, "--json")[1])["cases"]
        assert {case["relative"] for case in cases if case["status"] == "AC"} == {1}
    assert "another scorer" in here("list")[1]


def test_a_rebuilt_scorer_is_no_obstacle_and_an_old_one_finds_its_runs_again(here, run):
    run("a")
    write("score", SCORE + "# rebuilt")
    assert "apart" not in run("b")
    assert here("compare", "a", "b")[0] == 0
    write("tools/scale", "2")
    run("c")
    write("tools/scale", "1")
    run("d")
    a, b, c, d = (stored(name).scorer_group for name in "abcd")
    assert a == b == d != c


def test_a_new_solver_costs_one_call_of_the_scorer(run, tmp_path):
    write("score", f"{SCORE}echo >> {tmp_path}/calls")
    run("a")
    write("s", "#!/bin/sh\necho 11")
    write("notes.md", "edited")
    run("b")
    assert len((tmp_path / "calls").read_text()) == 4 + 1 + 4


@pytest.mark.parametrize("changed", ["bin/judge", "lib"])
def test_a_scorer_outside_the_project(here, run, tmp_path, monkeypatch, changed):
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    write("../bin/judge", f'#!/bin/sh\n. {tmp_path}/lib\necho "Score = $v"')
    write("../lib", "v=1")
    settings('scorer = "judge"')
    run("a")
    keep_records("a", 2)
    write(f"../{changed}", '#!/bin/sh\necho "Score = 22"' if changed == "bin/judge" else "v=22")
    code, _, err = here("run", "--resume", "a")
    assert (code, "never mixes" in err, scores("a")) == (2, True, [1, 1])
    run("b")
    assert here("compare", "a", "b")[0] == 2
    here("run", "--rescore", "a")
    assert here("run", "--resume", "a-rescored")[0] == 0
    assert scores("a-rescored") == [22] * 4
    assert here("compare", "a-rescored", "b")[0] == 0


def test_a_score_that_is_partly_chance_splits_nothing(here, run):
    write("score", '#!/bin/sh\necho "Score = $$"')
    run("a"), run("b")
    assert here("compare")[0] == 0


def test_rescoring_keeps_the_old_run_and_all_but_the_scores(here, run):
    write("s", "#!/bin/sh\necho '[DATA] x = 4' >&2; read n; echo 10; [ $n != 3 ]")
    run("a")
    keep_records("a", 4)
    before = {path: path.read_bytes() for path in Path("results/a").iterdir()}
    write("tools/scale", "2")
    Path("s").unlink()
    assert "the scores of a changed on 3 cases" in here("run", "--rescore", "a")[1]
    old, new = stored("a"), stored("a-rescored")
    assert before == {path: path.read_bytes() for path in Path("results/a").iterdir()}
    assert new.cases[["status", "score"]].tolist() == [
        ("AC", 20),
        ("AC", 21),
        ("AC", 22),
        ("RE", 0),
    ]
    assert new.cases["seconds"].tolist() == old.cases["seconds"].tolist()
    assert (new.data, new.messages, new.source()) == (old.data, old.messages, old.source())
    assert (new.output(1), new.stderr(1)) == (old.output(1), old.stderr(1))
    keep_records("a-rescored", 1)
    here("run", "--resume", "a-rescored")
    assert scores("a-rescored") == [20, 21, 22, 0]


def test_rescoring_to_the_same_scores_makes_no_run(here, run):
    run("a")
    assert "the same scores" in here("run", "--rescore", "a")[1]
    assert Store(Path("results")).names() == ["a"]


@pytest.mark.parametrize("echo", ['echo "$v"', "", "echo done"])
def test_a_tester_whether_or_not_it_echoes(here, run, echo):
    settings(HOSTED)
    write("host", HOST.replace("ECHO", echo))
    run("a")
    write("s", "#!/bin/sh\necho 20")
    run("b")
    write("host", HOST.replace("ECHO", echo) + "# rebuilt")
    run("c")
    assert len({stored(name).scorer_group for name in "abc"}) == 1
    write("tools/scale", "2")
    run("d")
    assert "tester" in here("compare", "a", "d")[2]
    here("run", "--rescore", "a", "--name", "again")
    assert scores("again") == [20, 21, 22, 23]
    assert here("compare", "again", "d")[0] == 0


def test_a_rebuilt_program_behind_the_scorer_does_not_stop_a_study(here):
    write("score", '#!/bin/sh\nexec tools/vis "$@"')
    write("tools/vis", SCORE)
    words = "tune", "--name", "t", "--param", "K=1:99", "--trials", 1, "--cases", 2
    assert here(*words)[0] == 0
    write("tools/vis", SCORE + "# rebuilt")
    assert here(*words)[0] == 0


def test_a_race_and_a_report_do_not_mix_two_scorers(here, run):
    run("a")
    write("tools/scale", "2")
    race = json.loads(here("run", "--vs", "a", "--name", "b", "--json")[1])["race"]
    assert race["difference"] == 0
    assert "judged differently" in here("report", "a", "b")[2]


def test_an_output_that_was_cut_is_no_evidence(here, run):
    write("score", '#!/bin/sh\necho "Score = $(($(wc -c < "$2") < 9000000 ? 1 : -1))"')
    write("s", "#!/bin/sh\nread n; echo 10; [ $n != 3 ] || head -c 17000000 /dev/zero")
    run("a")
    assert (stored("a").output(3), stored("a").cases["status"][3]) == (b"10\n", "WA")
    assert "the same scores" in here("run", "--rescore", "a")[1]


@pytest.mark.parametrize("words", [[], ["--vs", "a"]])
def test_a_fix_to_one_case_in_many_does_not_slip_into_a_verdict(here, run, words):
    for k in range(4, 400):
        write(f"in/{k:04}.txt", f"{k}\n")
    run("a")
    write("score", SCORE.replace('$(cat "$1")', '$(cat "$1") + 900 * ($(cat "$1") == 217)'))
    _, out, err = here("run", "--name", "b", "--seeds", "200-239", *words)
    assert "ahc022 run --rescore a" in err and "Against a" not in out
    assert stored("b").verdict.get("difference", 0) == 0
    assert here("compare", "a", "b")[0] == 2


def test_a_stderr_that_was_cut_is_not_scored_again(here, run):
    settings("self_scored = true")
    write("s", "#!/bin/sh\n{ seq 9000; echo Score = 7; seq 9000; } >&2")
    run("a")
    write("s", Path("s").read_text() + "\n# edited")
    assert "apart" not in run("b")
    here("run", "--rescore", "a")
    assert {x for run in Store(Path("results")).runs() for x in run.cases["score"]} == {7}
