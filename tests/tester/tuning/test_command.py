import json
import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from optuna.trial import TrialState
from scipy import stats

from ahc022.cli import main
from ahc022.solver.table import parse_table, values_for
from ahc022.tester.tuning import storage

pytestmark = pytest.mark.usefixtures("contest")
SMALL = "--param X=0:10.0 --cases 8 --replay 8 --name s"


def trials(name="s"):
    stored = storage.load(Path("results"), name)
    return next(iter(stored.searches.values())).trials if stored else []


def written(report):
    return parse_table(Path(report["params"]).read_text(), "")


def test_a_real_gain_is_found_measured_and_usable(tune, capsys):
    report = tune(f"{SMALL} --trials 20 --set OTHER=kept -o best.toml")
    x = report["best"]["X"]
    assert x == pytest.approx(8, abs=0.7) and report["improved"]
    assert report["gain"] == pytest.approx(1 - (1 + (x - 8) ** 2 / 10) / 1.9, abs=1e-4)
    assert 0 < report["low"] <= report["gain"] <= report["high"]
    assert values_for(written(report), {}) == {"OTHER": "kept", "X": x}
    assert trials()[0].user_attrs["kind"] == "baseline"
    assert main(["run", "--seeds", "0", "--params", "best.toml", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["cases"][0]["score"] > 95

    again = tune(f"{SMALL} --trials 0 --set OTHER=kept")
    assert (again["games"], again["best"]) == (0, report["best"])  # no second test


def test_a_gain_on_the_searched_cases_alone_keeps_the_baseline(tune):
    Path("solver.awk").write_text('{ print "Score = " (($1 < 5) == ENVIRON["X"] ? 2 : 1) }')
    report = tune("--param X=0,1 --set X=0 --seeds 0-4 --replay 8")
    assert report["bands"][0]["winner"] == {"X": 1}
    assert report["bands"][0]["searched_gain"] == pytest.approx(0.5, abs=0.1)
    assert (report["improved"], report["gain"], report["best"]) == (False, -0.5, {"X": 0})
    assert "baseline is kept" in report["sentence"]
    assert values_for(written(report), {}) == {"X": 0}


def test_bands_get_rules_only_where_they_gain(tune):
    report = tune("--param X=2,5,8 --set X=8 SPLIT=1 --by size=30 --cases 4 --replay 6")
    assert [band["improved"] for band in report["bands"]] == [True, False]
    assert report["gain"] == pytest.approx((1 - 1 / 4.6) / 2, abs=1e-4)
    assert [values_for(written(report), {"size": n})["X"] for n in (0, 29, 30, 99)] == [2, 2, 8, 8]


def test_each_bands_interval_is_widened_for_the_number_of_bands(tune):
    Path("solver.awk").write_text('{ print "Score = " 100 + ENVIRON["X"] * (10 + ($1 % 3 == 0)) }')
    report = tune("--param X=0,1 --set X=0 --by size=20,40 --cases 4 --replay 8 --measure total")
    assert [band["cases"] for band in report["bands"]] == [8, 8, 8]
    for band in report["bands"]:
        share = band["gain"] - 10  # of the fresh cases that gained 11
        error = (share * (1 - share) / 7) ** 0.5
        assert band["high"] - band["gain"] >= stats.t.isf(0.025 / 3, 7) * error > 0


def test_values_reach_the_arguments_and_a_crash_is_a_bad_score(tune):
    solver = ["--", "sh", "-c", "X=${1:-5} awk -f solver.awk", "sh", "{Y}"]
    report = tune("--param Y=0,8 MODE=crash,fine --cases 4 --replay 6 --name s", *solver)
    assert report["best"] == {"Y": 8, "MODE": "fine"}
    assert report["gain"] == pytest.approx(1 - 1 / 1.9, abs=1e-4)  # the baseline had no {Y}
    assert {trial.state for trial in trials()} == {TrialState.COMPLETE}
    assert "RE" in report["stderr"]


def test_the_settings_file_gives_the_space_and_stored_runs_the_best(tune, capsys):
    main(["run", "--set", "X=8"])
    capsys.readouterr()
    extra = "\n[params]\nX = [5, 6]\n[set]\nX = 5\n"
    Path("ahc022.toml").write_text(
        "\ufeff" + Path("ahc022.toml").read_text() + extra, newline="\r\n"
    )
    assert tune("--cases 4 --replay 6")["gain"] == pytest.approx(1 / 1.4 - 1 / 1.9, abs=1e-4)


def test_a_changed_solver_or_cases_are_refused_with_a_way_on(tune):
    winner = tune(f"{SMALL} --trials 6")["bands"][0]["winner"]
    assert "the cases changed" in tune(f"{SMALL} --cases 9")["stderr"]
    assert "the starting values changed" in tune(f"{SMALL} --set X=1")["stderr"]
    assert (
        "the solver changed" in tune(SMALL, "--", "awk", "-v", "a=1", "-f", "solver.awk")["stderr"]
    )
    Path("solver.awk").write_text(Path("solver.awk").read_text() + "\n# edited")
    refused = tune(SMALL)
    assert refused["status"] == 2 and "the solver changed" in refused["stderr"]
    assert "--name s-2 --from s" in refused["stderr"] and len(trials()) == 6
    assert tune(f"{SMALL} --trials 2 --name s-2 --from s")["status"] == 0
    assert trials("s-2")[1].params == winner


def test_kill_9_then_resume_with_another_range(tune, command):
    words = [*command, *SMALL.split(), "--minutes", "5"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("trial 2"))
        process.kill()
    before = sum(trial.state == TrialState.COMPLETE for trial in trials())
    assert tune("--param X=5:9.0 --cases 8 --replay 8 --name s --trials 1")["status"] == 0
    states = [trial.state for trial in trials() if trial.state != TrialState.FAIL]
    assert states == [TrialState.COMPLETE] * (before + 1) and before >= 3
    assert trials()[-1].params["X"] >= 5


def test_a_trial_that_was_cut_short_is_never_counted(tune):
    tune(f"{SMALL} --trials 3")
    study = storage.load(Path("results"), "s").searches["all cases"]
    study.ask().suggest_float("X", 0, 10)
    assert storage.load(Path("results"), "s").trials == 3
    report = tune(f"{SMALL} --trials 1")
    assert "resumed after 3 trials" in report["stderr"] and report["covers"] == 4
    assert trials()[3].state == TrialState.FAIL


def test_two_processes_share_a_new_study(command):
    words = [*command, *SMALL.split(), "--trials", "5"]
    processes = [subprocess.Popen(words, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    assert len(trials()) == 10


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_study_says_how_to_go_on(command, number):
    with subprocess.Popen(
        [*command, *SMALL.split(), "--minutes", "5"], stderr=subprocess.PIPE, text=True
    ) as process:
        next(line for line in process.stderr if line.startswith("trial 1"))
        os.kill(process.pid, number)
        rest = process.stderr.read()
    assert process.returncode == 128 + number and "--name s" in rest and "Traceback" not in rest


def test_our_solver_in_one_band(tune):
    Path("ahc022.toml").unlink()
    start = "--set pattern=hot-cell decoder=exit-first hot_height=1000"
    report = tune(f"{start} --param hot_height=45,1000 --only S=1-4 --cases 2 --replay 6 -j 1")
    assert report["improved"] and report["best"] == {"hot_height": 45}
    heights = [values_for(written(report), {"S": S})["hot_height"] for S in (1, 4, 9)]
    assert heights == [45, 45, 1000]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "say what to tune"),
        ("--param X=1:2 X=1:3", "given twice"),
        ("--param a-b=1:2", "environment variable"),
        ("--param size=1:2 --by size", "cannot hold a parameter named size"),
        ("--param X=1:2 --only size=0-2", "too few cases"),
        ("--param X=5:Y Y=1:5", "no room for X below Y"),
        ("--param X=1:2 --from nothing", "there is no study"),
        ("--param X=1:2 --name ../up", "bad name"),
        ("--param X=1:2 -o no/where.toml", "cannot write"),
        ("--param X=1:2 --cases 999999999", "at most"),
        ("--param X=1:2 --cases 2 --set MODE=crash", "every game of every trial failed"),
    ],
)
def test_bad_input(tune, line, message):
    report = tune(line)
    assert report["status"] == 2 and message in report["stderr"]


def test_an_odd_name(tune):
    tune("--param X=5,5 --set X=5 --cases 2 --name {a}?%20")
    assert len(trials("{a}?%20")) == 1


def test_games_is_the_budget_of_all_bands_and_the_time_left_shows(tune):
    report = tune("--param X=0:10.0 --by size=30 --games 50 --replay 1 --name s")
    searches = storage.load(Path("results"), "s").searches.values()
    each = [sum(len(t.user_attrs["scores"]) for t in search.trials) for search in searches]
    assert sum(each) + 1 == 50 and min(each) > 20  # one game showed that X is read
    assert report["games"] <= 50 + 4 and "0:00:00 left" in report["stderr"]


def test_the_result_names_what_mattered_the_edges_and_a_mistyped_name(tune):
    report = tune("--param X=0:6.0 XX=1:9 --set X=2 XX=3 --cases 8 --replay 8 --trials 25")
    x, typo = report["bands"][0]["parameters"]
    assert (x["name"], x["mattered"], x["edge"]) == ("X", True, "high")
    assert x["effect"] == pytest.approx(1 - 1.4 / 7.4, abs=0.1)
    assert (typo["mattered"], typo["edge"]) == (False, None)
    early = report["stderr"].partition("trial 1 ")[0]
    assert "XX has no effect" in early and "XX is nowhere" in early
    assert "\nX has no" not in early and "\nX is nowhere" not in early


def test_steps_and_an_order_hold_in_every_game(tune):
    report = tune("--param X=0:TOP:2 TOP=1:7:3 --cases 2 --replay 8 --trials 30 --name s")
    pairs = {(trial.params["X"], trial.params["TOP"]) for trial in trials()[1:]}
    assert pairs == {(x, top) for x in (0, 2, 4, 6) for top in (1, 4, 7) if x < top}
    assert report["best"] == {"X": 6, "TOP": 7} and "Every set of values" in report["stderr"]


def test_a_winner_that_fails_more_cases_is_held_back(tune):
    failing = 'if (ENVIRON["X"] == 8 && $1 > 9 && $1 % 4 == 0) exit 1'
    Path("solver.awk").write_text(f'{{ {failing}; print "Score = " ENVIRON["X"] }}')
    report = tune("--param X=1,8 --set X=1 --seeds 0-3 --replay 56")
    [band] = report["bands"]
    assert report["low"] > 0 and band["failures"]["winner"] > 0 and band["held_back"]
    assert (report["improved"], report["best"]) == (False, {"X": 1})
    assert "failed" in report["sentence"]
    assert Path(report["risky_params"]).read_text() == "X = 8\n"


@pytest.mark.parametrize(
    ("measure", "best"), [("total", 2), ("relative", 1), ("rank", 1), ("log", 3)]
)
def test_the_winner_goes_by_the_measure(tune, measure, best):
    # 1 is best on most cases, 2 on those with large scores, and 3 is never far behind.
    table = "$1 % 3 ? (x == 1 ? 10 : x == 2 ? 1 : 6) : (x == 1 ? 100 : x == 2 ? 9000 : 5000)"
    Path("solver.awk").write_text(f'{{ x = ENVIRON["X"]; print "Score = " (x ? {table} : 0.5) }}')
    report = tune(f"--param X=1,2,3 --set X=0 --seeds 0-8 --replay 1 --measure {measure}")
    assert (report["measure"], report["bands"][0]["winner"]) == (measure, {"X": best})
    assert f"The measure is {measure}" in report["stderr"]


def test_a_kit_makes_the_cases_of_bands_cut_on_a_formula(tune):
    settings = Path("ahc022.toml").read_text() + "generator = 'sh gen.sh {SEED}'\n"
    Path("ahc022.toml").write_text(settings + "[features]\nhalf = 'size / 2'\n")
    Path("gen.sh").write_text('echo "$(($1 % 60)) $1"')
    report = tune("--param X=2,8 --set X=5 SPLIT=1 --by half=15 --cases 40 --replay 10 --trials 5")
    assert "80 cases in 2 bands" in report["stderr"]  # the folder has 60
    assert [band["best"] for band in report["bands"]] == [{"X": 2}, {"X": 8}]


def test_a_scorer_that_has_no_copy_must_score_as_before(tune, tmp_path_factory, monkeypatch):
    outside = tmp_path_factory.mktemp("tools") / "score"
    outside.write_text('#!/bin/sh\ncat "$1"')
    outside.chmod(0o755)
    Path("ahc022.toml").write_text(Path("ahc022.toml").read_text().replace("cat", "score"))
    monkeypatch.setenv("PATH", str(outside.parent), prepend=":")
    assert tune(f"{SMALL} --trials 1")["status"] == 0
    outside.write_text('#!/bin/sh\ncat "$1" # rebuilt')
    assert tune(f"{SMALL} --trials 0")["status"] == 0
    outside.write_text("#!/bin/sh\necho Score = 7")
    assert "the scorer changed" in tune(f"{SMALL} --trials 1")["stderr"]


def test_on_a_cluster(tune):
    distributed = pytest.importorskip("distributed")
    places = dict.fromkeys(["dashboard_address", "worker_dashboard_address"], "127.0.0.1:0")
    with distributed.LocalCluster(n_workers=1, host="127.0.0.1", **places) as cluster:
        report = tune("--param X=2,8 --cases 4 --replay 6 --cluster", cluster.scheduler_address)
    assert report["best"] == {"X": 8}
    assert report["gain"] == pytest.approx(1 - 1 / 1.9, abs=1e-4)


def test_the_name_alone_resumes_with_the_same_ranges_and_options(tune):
    Path("ahc022.toml").write_text(Path("ahc022.toml").read_text().replace("command =", "# "))
    Path("t.toml").write_text("X = 5")
    line = "--name s --param X=0:10.0 --by size=30 --cases 4 --replay 6 --trials 8 --measure log"
    first = tune(f"{line} --params t.toml -o t.toml --set MODE=a", "--", "awk", "-f", "solver.awk")
    assert first["improved"] and Path("t.toml").read_text() != "X = 5"
    again = tune("--name s")
    assert (again["trials"], again["covers"], again["measure"]) == (16, 32, "log")
    longer = tune("--name s --trials 0 --replay 9")
    assert (longer["trials"], max(band["cases"] for band in longer["bands"])) == (0, 9)


def test_values_that_were_not_proven_are_no_winner_but_can_be_raced(tune, capsys):
    Path("solver.awk").write_text('{ print "Score = " (($1 < 5) == ENVIRON["X"] ? 2 : 1) }')
    words = ["tune", "--name", "s", "--param", "X=0,1", "--set", "X=0", "--seeds", "0-4"]
    main([*words, "--replay", "8"])
    said = capsys.readouterr().out
    assert "the baseline is kept: X=0" in said and "winner" not in said.lower()
    assert "--params results/studies/s/unproven.toml" in said
    assert Path(tune("--name s")["unproven_params"]).read_text() == "X = 1\n"


def test_a_terminal_gets_the_best_values_and_no_line_for_each_trial(command):
    ours, theirs = os.openpty()
    words = [*command, *SMALL.split(), "--set", "X=2", "--trials", "30"]
    shown = b""
    with subprocess.Popen(words, stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        with suppress(OSError), os.fdopen(ours, "rb", 0) as terminal:
            while more := terminal.read(4096):
                shown += more
    assert b"best so far, at least +0." in shown and b"trial 1" not in shown
