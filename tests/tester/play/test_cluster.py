import json
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from ahc022 import Workbench

pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path_factory, desk):
    """A scheduler and two workers on loopback, each in a folder of its own."""
    card = tmp_path_factory.mktemp("dask") / "scheduler.json"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", str(card)]
    common += ["--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(role, *words):
            command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *common, *words]
            folder = tmp_path_factory.mktemp(role)
            process = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = [start("worker", "--no-nanny", "--nthreads", "2") for _ in range(2)]
        desk.until(lambda: card.exists() and card.read_text().endswith("}"))
        yield json.loads(card.read_text())["address"], workers


def test_features_rules_and_traces_work_on_a_cluster(toy, cluster):
    toy(
        {
            "rules.toml": "[[rule]]\nE = [4, 9]\nK = '7 + 0 * E'\n",
            "square": "read n; echo $((n * n))",
        }
    )
    toy({"solve": '#!/bin/sh\necho "[TRACE] t=1 k=${K:-1}" >&2; echo ${K:-1}'})
    with Path("ahc022.toml").open("a") as settings:
        settings.write('[features]\nE = { command = "sh square" }\n')
    run = Workbench().run(command="./solve", params_file="rules.toml", cluster=cluster[0])
    assert [(row["E"], row["score"]) for row in run.rows()] == [(1, 1), (4, 7), (9, 7)]
    assert run.trace(seed=2) == {"t": [1], "k": [7]}


def test_a_killed_worker_loses_and_repeats_no_case(desk, cluster):
    address, workers = cluster
    words = ["--seeds", "0-11", "--time-limit", 100, "--set", "STEP=9"]
    expected = desk.run(*words, "-j", 1, "--", *desk.solver())["cases"]
    shut = desk.folder / ".shut"
    shut.touch()
    script = desk.folder / "rogue.py"
    script.write_text(script.read_text().replace('".shut"', f"{str(shut)[::-1]!r}[::-1]"))
    tester = desk.start("run", "--json", "--cluster", address, *words, "--", *desk.solver("waits"))

    def solvers(worker):
        children = psutil.Process(worker.pid).children(recursive=True)
        return [child.pid for child in children if child.pid in desk.pids()]

    desk.until(lambda: solvers(workers[0]) or solvers(workers[1]))
    victim = next(worker for worker in workers if solvers(worker))
    [orphan] = solvers(victim)
    script.unlink()  # the workers cannot be reading the tester's disk
    victim.kill()
    desk.until(lambda: not desk.alive(orphan))
    shut.unlink()
    out, err = tester.communicate(timeout=200)
    assert tester.returncode == 0, err
    scores = [(case["seed"], case["score"]) for case in json.loads(out)["cases"]]
    assert scores == [(case["seed"], case["score"]) for case in expected]


def test_a_race_sends_both_versions_to_the_workers(desk, cluster):
    words = ["--time-limit", 100, "--set", "STEP=9"]
    desk.run("--name", "base", "--seeds", "0-15", *words, "--", *desk.solver())
    (desk.folder / "rogue.py").write_text("raise SystemExit(1)")
    race = desk.run("--vs", "base", "--cluster", cluster[0], *words, "--", *desk.solver())
    assert {case["status"] for case in race["cases"]} == {"RE"}
    assert race["race"]["difference"] < 0


def test_a_run_whose_last_worker_died_says_so(desk, cluster):
    address, workers = cluster
    words = ["--cluster", address, "--seeds", "0-3", "--time-limit", 100]
    impatient = "from ahc022.tester.play import cluster; cluster.REJOIN = 0; import ahc022.__main__"
    desk.program = (sys.executable, "-P", "-c", impatient)
    tester = desk.start("run", *words, "--", *desk.solver("sleep"))
    desk.until(desk.pids)
    for worker in workers:
        worker.kill()
    _, err = tester.communicate(timeout=200)
    assert (tester.returncode, err.splitlines()[-1]) == (
        2,
        "ahc022: the cluster has no worker left",
    )
    assert "The last Dask worker has gone" in err and "--resume" in err and "Traceback" not in err


def test_a_solver_gets_none_of_the_variables_that_dask_sets(bench, monkeypatch):
    distributed = pytest.importorskip("distributed")
    names = ["MALLOC_TRIM_THRESHOLD_", "PYTHONHASHSEED", "OMP_NUM_THREADS", "DASK_PARENT"]
    for name in names:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("MINE", "kept")
    places = dict.fromkeys(["dashboard_address", "worker_dashboard_address"], "127.0.0.1:0")
    with distributed.LocalCluster(n_workers=1, host="127.0.0.1", **places) as cluster:
        run = bench.run(seeds=0, command="env >&2", cluster=cluster.scheduler_address)
    seen = {line.partition("=")[0] for line in run.stderr(0).decode().splitlines()}
    assert seen & {*names, "MINE"} == {"MINE"}


@pytest.mark.skipif(sys.platform != "linux", reason="a time scale needs Linux")
def test_a_time_scale_reaches_the_workers(desk, cluster):
    slow = 'sleep 0.1; exec "$@"'
    words = ["--seeds", "0-1", "--time-limit", 100, "--time-scale", 8, "--cluster", cluster[0]]
    cases = desk.run(*words, "--", "sh", "-c", slow, "sh", *desk.solver())["cases"]
    assert [(case["status"], case["seconds"] >= 0.8) for case in cases] == [("AC", True)] * 2
