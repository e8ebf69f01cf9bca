import json
import os
import pty
import re
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import termios
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from ahc022.tester.store.folder import Store

EXAMPLE = Path(__file__).parents[3] / "examples" / "tour"
PATIENT = ("--time-limit", "100", "-j", "1")


def stored(desk, name):
    return Store(desk.folder / "results").open(name)


def saved(desk, name):
    exists = (desk.folder / "results" / name).exists()
    return len(stored(desk, name).cases) if exists else 0


def test_json_and_what_a_run_records(desk, here):
    for name in ("solver.py", "random.py", "joblib.py"):
        (desk.folder / name).write_text("raise SystemExit('shadowed')")
    (desk.folder / "p.toml").write_text('[[rule]]\nS = [289, 289]\nmode = "raise"\n')
    words = ["--seeds", "3,1", "--name", "a", "-c", "why", "--params", "p.toml", "--set", "STEP=9"]
    code, out, _ = here("run", "--json", *PATIENT, *words, "--", *desk.solver("{mode}"))
    document = json.loads(out)
    good, bad = document["cases"]
    assert (code, document["name"], document["comment"]) == (1, "a", "why")
    assert list(good)[:11] == [
        *("seed", "L", "N", "S", "status", "score", "wrong"),
        *("placement", "measurement", "count", "seconds"),
    ]
    assert (good["seed"], good["status"], good["count"], good["data"]["step"]) == (3, "AC", 61, 9)
    assert 3 < good["memory"] < 30
    assert (bad["seed"], bad["status"], bad["score"]) == (1, "RE", 0)
    assert document["summary"]["score"] == good["score"] / 2
    assert b"my own bug" in stored(desk, "a").stderr(1)
    assert here("run", "--name", "a")[0] == 2


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_leaves_no_process_and_resumes_with_the_rest(desk, here, number):
    if number == signal.SIGKILL and sys.platform != "linux":
        pytest.skip("promised on Linux only")
    (desk.folder / ".shut").touch()
    tester = desk.start(
        "run", "--seeds", "0-3", "--name", "a", *PATIENT, "--", *desk.solver("gated")
    )
    desk.until(lambda: saved(desk, "a") == 2 and len(desk.pids()) == 5)
    family = [process.pid for process in psutil.Process(tester.pid).children(recursive=True)]
    assert set(desk.pids()[-3:]) < set(family)
    os.killpg(tester.pid, number)
    _, err = tester.communicate(timeout=100)
    assert tester.returncode == (-9 if number == signal.SIGKILL else 128 + number)
    assert "Traceback" not in err
    desk.until(lambda: not any(map(desk.alive, family)))

    (desk.folder / ".shut").unlink()
    script = desk.folder / "rogue.py"
    assert "cannot change the cases" in here("run", "--resume", "a", "--seeds", "0-9")[2]
    script.unlink()
    assert here("run", "--resume", "a", "-j", "1")[0] == 0
    assert (stored(desk, "a").cases["seed"].tolist(), len(desk.pids())) == ([0, 1, 2, 3], 7)


def test_a_full_disk_keeps_the_finished_cases(desk, here):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

    words = ["run", "--seeds", "0-11", "--name", "a", *PATIENT, "--", *desk.solver()]
    done = desk.call(
        *words, preexec_fn=small_disk, env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    )
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert "--resume a" in done.stderr
    assert 0 < saved(desk, "a") < 12
    assert here("run", "--resume", "a", "-j", "1")[0] == 0
    run = stored(desk, "a")
    assert [b"-1 -1 -1" in run.output(row) for row in range(12)] == [True] * 12


def test_two_runs_share_a_folder_and_a_terminal_gets_a_bar(desk):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    words = ["run", "--seeds", "0-3", *PATIENT, "--", *desk.solver()]
    piped = desk.start(*words)
    desk.start(*words, stdout=terminal, env=os.environ | {"TERM": "xterm", "COLUMNS": "80"})
    os.close(terminal)
    shown = b""
    with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as file:
        while chunk := file.read(4096):
            shown += chunk
    lines = piped.communicate()[0].splitlines()
    assert [len(run.cases) for run in Store(desk.folder / "results").runs()] == [4, 4]
    seen = re.sub(r"\x1b\[[?0-9;]*[a-zA-Z]", "", shown.decode()).splitlines()
    assert b"4/4" in shown and max(map(len, seen)) <= 80
    assert sum(bool(re.match(r" +[0-3] .* AC .* \d+\.\d+$", line)) for line in seen) >= 4
    assert len({len(line) for line in lines[:5]}) == 1 and "\x1b" not in "".join(lines)
    assert max(map(len, lines)) <= 100


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who waited for a core")
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_case_that_other_load_held_up_is_played_again_alone(desk, jobs):
    """Seed 0 once shares a core with three busy processes."""
    core = min(os.sched_getaffinity(0))
    (desk.folder / "late.py").write_text(
        "import os, time\n"
        "if os.environ.get('LATE') and not os.path.exists('was-late'):\n"
        "    open('was-late', 'w')\n"
        f"    os.sched_setaffinity(0, [{core}])\n"
        "    end = time.monotonic() + 2.05\n"
        "    while time.monotonic() < end: pass\n"
        "import rogue\n"
    )
    (desk.folder / "p.toml").write_text("[[rule]]\nS = [36, 36]\nLATE = 1\n")
    spin = ["taskset", "-c", str(core), "sh", "-c", "while :; do :; done"]
    desk.started += [subprocess.Popen(spin, start_new_session=True) for _ in range(3)]
    words = ["--seeds", "0-2", "--params", "p.toml", "--time-limit", 2, "-j", jobs]
    done = desk.call("run", *words, "--", sys.executable, "-S", "late.py")
    rows = [line for line in done.stdout.splitlines() if " s" not in line[-60:] or "seed" in line]
    header, *_, last = (line.split() for line in rows[:4])
    assert (header[-1], int(last[-1]) > 3) == ("MiB", True)
    assert (done.returncode, last[header.index("seed")]) == {1: (1, "2"), 2: (0, "0")}[jobs]
    assert (desk.folder / "was-late").exists()
    assert ("Other load made 1 game late" in done.stderr) == (jobs == 2)


def test_a_failure_ends_with_commands_that_work(desk, here):
    words = ["--seeds", 3, "--name", "my run", "--results", "else where", *PATIENT]
    out = here("run", *words, "--", *desk.solver("raise"))[1]
    for line in out.splitlines()[-2:]:
        code, shown, _ = here(*shlex.split(line.partition(": ahc022 ")[2]))
        assert (code, "my own bug" in shown) == (0, True)


def test_init_and_a_failed_build(desk, here):
    (desk.folder / "main.cpp").touch()
    assert '"./a.out"' in here("init", "--build", "echo main.cpp:1: error >&2; false")[1]
    assert here("init")[0] == 2
    code, _, err = here("run")
    assert (code, "main.cpp:1: error\n" in err, "the build failed" in err) == (2, True, True)
    assert not (desk.folder / "results").exists()


def test_debug_saves_a_stdin_that_replays_the_game(desk):
    done = desk.call("run", "--seeds", 3, "--debug", "--set", "STEP=9", "--", *desk.solver())
    assert "[DATA] step = 9" in done.stderr
    replay = done.stderr.partition("debugger: ")[2].splitlines()[0]
    again = subprocess.run(replay, shell=True, cwd=desk.folder, capture_output=True, check=True)
    assert again.stdout == (desk.folder / "results" / "debug" / "out.txt").read_bytes()


def test_our_judge_as_an_external_tester_gives_the_built_in_scores(desk, here):
    here("gen", "0-2")
    (desk.folder / "p.toml").write_text('[[rule]]\nS = [289, 289]\nmode = "binary"\n')
    words = ["--json", "--params", "p.toml", *PATIENT, "--", *desk.solver("{mode}")]
    built_in = json.loads(here("run", "--seeds", "0-2", "--name", "a", *words)[1])["cases"]
    (desk.folder / "ahc022.toml").write_text(
        f'[problem]\ninputs = "in"\ntester = "{shlex.join(desk.program)} judge"\n'
        'objective = "maximize"\nfeatures = ["L", "N", "S"]\n'
    )
    external = json.loads(here("run", "--name", "b", *words)[1])["cases"]
    for key in ("seed", "L", "N", "S", "status", "score", "data"):
        assert [case[key] for case in external] == [case[key] for case in built_in]
    assert "Illegal output: line 1" in external[1]["message"]
    assert stored(desk, "a").cases["key"].tolist() == stored(desk, "b").cases["key"].tolist()


def test_the_worked_example_with_source_and_remove(desk, here):
    shutil.copytree(EXAMPLE, desk.folder, dirs_exist_ok=True)
    words = ["--seeds", "0-2", *PATIENT, "--json"]
    plain = json.loads(here("run", "--name", "plain", "--set", "PASSES=0", *words)[1])["cases"]
    with Path("solver.py").open("a") as file:
        file.write("# edited\n")
    better = json.loads(here("run", "--name", "better", *words)[1])["cases"]
    assert all(0 < new["score"] < old["score"] for old, new in zip(plain, better, strict=True))
    [wrong] = json.loads(here("run", *words, "--seeds", "0", "--", "echo", "0")[1])["cases"]
    assert (wrong["status"], "each city once" in wrong["message"]) == ("WA", True)

    assert "looser limits" in here("source", "plain", "best")[2]
    assert here("source", "plain", "better")[1].endswith("\n+# edited\n")
    assert "exists and differs" in here("source", "plain", "--restore", ".")[2]
    assert here("remove", "plain", "nothing")[0] == 2
    assert here("remove", "plain", "latest")[0] == 0
    assert Store(desk.folder / "results").names() == ["better"]


def test_ctrl_c_while_the_workers_load_prints_no_traceback(desk):
    tester = desk.start("run", "--seeds", "0-99", "-j", 2, "--", *desk.solver())
    desk.until(lambda: len(psutil.Process(tester.pid).children()) >= 4)  # and two resource trackers
    time.sleep(0.05)
    os.killpg(tester.pid, signal.SIGINT)
    _, err = tester.communicate(timeout=60)
    assert tester.returncode == 130 and "Traceback" not in err


@pytest.mark.parametrize(("threads", "seconds"), [(1, 0.3), (2, 0.15)])
def test_a_solver_that_is_late_by_its_own_cpu_time_gets_no_second_game(here, toy, threads, seconds):
    spin = f"import time\nwhile time.process_time() < {seconds}: pass"
    start = f"{sys.executable} -S spin.py &\n" * threads
    toy(
        {"spin.py": spin, "s": f"#!/bin/sh\necho >> {Path.cwd().parent}/games\n{start}wait; echo 1"}
    )
    _, out, err = here(
        "run", "--time-limit", 0.25, "-j", 2, "--seeds", "0-1", "--json", "--", "./s"
    )
    for case in json.loads(out)["cases"]:
        assert case["status"] == "TLE" and case["seconds"] >= 0.25
    games = Path("../games").read_text().count("\n")
    assert games == 2 or f"Other load made {games - 2} game" in err
