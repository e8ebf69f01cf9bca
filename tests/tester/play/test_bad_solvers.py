import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from ahc022 import Workbench
from ahc022.tester.play.listener import Listener

PROMPT = {
    "good": ("AC", ""),
    "deaf": ("AC", ""),
    "children": ("AC", ""),
    "stderr-flood": ("AC", ""),
    "binary": ("WA", "line 1: the line is not UTF-8"),
    "endless-line": ("WA", "line 1: the line does not end"),
    "comment-flood": ("WA", "more than 64 MiB"),
    "early": ("WA", "the output ends before row 1"),
    "raise": ("RE", "exited with code 1: ValueError: my own bug (rogue.py, line "),
    "segfault": ("RE", "SIGSEGV"),
    "late-crash": ("RE", "exited with code 3"),
    "kill-parent": ("RE", "SIGKILL"),
    "kill-worker": ("RE", "worker"),
    "memory": ("MLE", "over the limit of 200 MiB"),
}
HANGING = {
    "sleep": "still idle after 1 s, with the judge waiting for row 1",
    "children-sleep": "still idle",
    "no-flush": "measurement 1 or `-1 -1 -1`: did it forget to flush",
    "linger": "gave its answer, but did not exit",
}


def outcomes(desk, modes, seconds, jobs):
    """One run, in which each case has another mode by its S."""
    Path(desk.folder, "seeds").write_text(
        "".join(f"{k} 10 60 {1 + k}\n" for k in range(len(modes)))
    )
    rules = (f'[[rule]]\nS = [{1 + k}, {1 + k}]\nmode = "{mode}"\n' for k, mode in enumerate(modes))
    Path(desk.folder, "modes.toml").write_text("".join(rules))

    class Watch(Listener):
        def round(self, round):
            if round.number == len(modes):  # while the workers still live
                desk.until(lambda: not any(map(desk.alive, desk.pids())))

    run = Workbench(desk.folder).run(
        command=desk.solver("{mode}"),
        seeds=str(desk.folder / "seeds"),
        params_file=desk.folder / "modes.toml",
        time_limit=seconds,
        memory_limit=200,
        jobs=jobs,
        listener=Watch(),
    )
    return {
        mode: SimpleNamespace(**row, output=run.output(row["seed"]), stderr=run.stderr(row["seed"]))
        for mode, row in zip(modes, run.rows(), strict=True)
    }


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets us catch a daemon")
def test_each_gets_its_status_and_the_others_go_on(desk):
    results = outcomes(desk, list(PROMPT), seconds=100, jobs=1)
    for mode, (status, message) in PROMPT.items():
        assert (mode, results[mode].status) == (mode, status)
        assert message in results[mode].message
        assert (results[mode].score > 0) == (status == "AC")
    assert len(desk.pids()) == len(PROMPT) + 3  # two children, and the worker-killer's second go
    assert len(results["stderr-flood"].stderr) < 40_000
    assert results["stderr-flood"].stderr.endswith(b"the end\n")
    assert results["stderr-flood"].data == {"step": 10, "mode": "stderr-flood"}
    assert f'File "{desk.folder}/rogue.py"'.encode() in results["raise"].stderr
    assert len(results["comment-flood"].output) <= 2 * 2**20


def test_an_idle_hang_is_tle_with_its_cause(desk):
    for mode, outcome in outcomes(desk, list(HANGING), seconds=1, jobs=2).items():
        assert (mode, outcome.status) == (mode, "TLE")
        assert HANGING[mode] in outcome.message
        assert ("flush" in outcome.message) == (mode == "no-flush")
        assert "load" not in outcome.message
        if mode == "no-flush":  # its measurement came only as it died, and got no reply
            assert len(outcome.output.splitlines()) == 10


def test_a_busy_hang_is_tle(desk):
    for outcome in outcomes(desk, ["spin", "stderr-hang"], seconds=0.1, jobs=1).values():
        assert (outcome.status, outcome.message[:13]) == ("TLE", "still running")


@pytest.mark.skipif(sys.platform != "linux", reason="promised on Linux only")
def test_a_solver_dies_with_a_supervisor_that_has_no_stdin(desk):
    supervisor = (
        "import os\n"
        "from ahc022.tester.core.game import Program\n"
        "from ahc022.tester.process.tree import ProcessTree; os.close(0)\n"
        "print(ProcessTree(Program(['sleep', '150']), None, True).pid, flush=True)\n"
        "os._exit(0)"
    )
    pid = int(subprocess.check_output([sys.executable, "-c", supervisor]))
    desk.until(lambda: not desk.alive(pid))


def test_a_dead_worker_costs_no_other_game(desk):
    results = outcomes(desk, ["good", "kill-worker", "deaf", "children"], seconds=100, jobs=2)
    assert [each.status for each in results.values()] == ["AC", "RE", "AC", "AC"]
