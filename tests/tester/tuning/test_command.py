import json
import os
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import optuna
import pytest
from optuna.trial import TrialState

from ahc022.cli import main
from ahc022.solver.table import parse_table, values_for
from ahc022.tester.tuning import storage

pytestmark = pytest.mark.usefixtures("contest")
SMALL = "--param X=0:10.0 --cases 8 --replay 8 --name s"
FIXTURE = Path(__file__).parent / "format-1"


def trials(name="s"):
    stored = storage.load(Path("results"), name)
    return next(iter(stored.searches.values())).trials if stored else []


def written(report):
    return parse_table(Path(report["params"]).read_text(), "")


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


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
    assert (again["games"], again["best"]) == (0, report["best"])  # no second throw


def test_a_gain_on_the_searched_cases_alone_keeps_the_baseline(tune):
    Path("solver.awk").write_text('{ print "Score = " (($1 < 5) == ENVIRON["X"] ? 2 : 1) }')
    report = tune("--param X=0,1 --set X=0 --seeds 0-4 --replay 8")
    assert report["bands"][0]["winner"] == {"X": 1} and report["bands"][0]["searched_gain"] == 0.5
    assert (report["improved"], report["gain"], report["best"]) == (False, -0.5, {"X": 0})
    assert "baseline is kept" in report["sentence"]
    assert values_for(written(report), {}) == {"X": 0}


def test_bands_get_rules_only_where_they_gain(tune):
    report = tune("--param X=2,5,8 --set X=8 SPLIT=1 --by size=30 --cases 4 --replay 6")
    assert [band["improved"] for band in report["bands"]] == [True, False]
    assert report["gain"] == pytest.approx((1 - 1 / 4.6) / 2, abs=1e-4)
    assert [values_for(written(report), {"size": n})["X"] for n in (0, 29, 30, 99)] == [2, 2, 8, 8]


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
    tune(f"{SMALL} --trials 6")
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
    assert trials("s-2")[1].params == max(trials(), key=lambda trial: trial.value).params


def test_kill_9_then_resume_with_another_range(tune, command):
    Path("solver.awk").write_text('{ system("test -e .hang && sleep 100"); print "Score = 1" }')
    line = "--cases 2 --name s --time-limit 100"
    tune(f"{line} --param X=0:1.0 --trials 2")
    Path(".hang").touch()
    with subprocess.Popen([*command, *line.split(), "--param", "X=0:1.0"]) as process:
        wait_until(lambda: len(trials()) == 3)
        process.kill()
    Path(".hang").unlink()
    assert tune(f"{line} --param X=5:9.0 --trials 1")["status"] == 0
    assert [trial.state.name for trial in trials()] == ["COMPLETE", "COMPLETE", "FAIL", "COMPLETE"]
    assert trials()[3].params["X"] >= 5


@pytest.mark.filterwarnings("ignore:Heartbeat of storage")
def test_a_sharer_that_died_is_failed_by_its_heartbeat(tune):
    tune(f"{SMALL} --trials 1")
    folder = Path("results/studies/s")
    with storage.joined(folder, storage.read_json(folder / storage.MANIFEST)) as studies:
        studies["all cases"].ask()
        tune(f"{SMALL} --trials 1")
        assert trials()[1].state == TrialState.RUNNING  # it may be alive
        with closing(sqlite3.connect(folder / storage.DATABASE)) as database, database:
            beat = (
                "INSERT INTO trial_heartbeats (trial_id, heartbeat) VALUES (2, datetime('now', ?))"
            )
            database.execute(beat, ["-6 seconds"])
        tune(f"{SMALL} --trials 1")
    assert trials()[1].state == TrialState.FAIL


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


def test_an_odd_name_and_a_damaged_database(tune):
    line = "--param X=5,5 --set X=5 --cases 2 --name {a}?%20"
    database = Path(tune(line)["database"])
    assert len(trials("{a}?%20")) == 1
    database.write_text("not a database" * 100)
    assert "file is not a database" in tune(line)["stderr"]


def test_a_stored_study_of_format_1_opens():
    folder = Path("results/studies/old")
    folder.mkdir(parents=True)
    for name in (storage.MANIFEST, storage.VERDICT):
        (folder / name).write_bytes((FIXTURE / name).read_bytes())
    with closing(sqlite3.connect(folder / storage.DATABASE)) as database:
        database.executescript((FIXTURE / "study.sql").read_text())
    stored = storage.load(Path("results"), "old")
    assert stored.verdict["best"] == {"X": 8} == stored.best_values("all cases")[0]
    url = f"sqlite:///{folder / storage.DATABASE}"
    assert optuna.load_study(study_name="all cases", storage=url).best_params == {"X": 8}


def test_on_a_cluster(tune):
    distributed = pytest.importorskip("distributed")
    places = dict.fromkeys(["dashboard_address", "worker_dashboard_address"], "127.0.0.1:0")
    with distributed.LocalCluster(n_workers=1, host="127.0.0.1", **places) as cluster:
        report = tune("--param X=2,8 --cases 4 --replay 6 --cluster", cluster.scheduler_address)
    assert report["best"] == {"X": 8}
    assert report["gain"] == pytest.approx(1 - 1 / 1.9, abs=1e-4)
