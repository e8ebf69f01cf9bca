import os
import resource
import shutil
import subprocess
import sys

import psutil
import pytest

from ahc022.solver.errors import UserError
from ahc022.tester.core.case import Case
from ahc022.tester.core.game import Game, Limits, Program
from ahc022.tester.problems.ahc022.generator import generate
from ahc022.tester.problems.ahc022.protocol import LineJudge, replay
from ahc022.tester.process import tree
from ahc022.tester.process.playing import crowded, play_dialogue, play_input, verdict
from ahc022.tester.process.supervisor import ProcessResult

MIB = 2**20
LINUX = pytest.mark.skipif(sys.platform != "linux", reason="promised on Linux only")
DIVE = """
#include <stdlib.h>
int dive(int n) { volatile char pad[1000]; pad[0] = 0; return (n ? dive(n - 1) : 0) + pad[0]; }
int main(int argc, char **argv) { return dive(1024 * atoi(argv[1])); }
"""


@pytest.fixture
def game(tmp_path):
    return Game(Case(0, {}), Limits(100, 100 * MIB), tmp_path, lambda: Program([]))


@LINUX
@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_the_stack_grows_to_the_limit_and_a_short_games_peak_is_its_own(game):
    program = str(game.scratch / "dive")
    subprocess.run(["cc", "-xc", "-o", program, "-"], input=DIVE.encode(), check=True)
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > 25 * 1024  # which must not count
    for size in (0, 10, 60):
        outcome = play_input(game, Program([program, str(size)]), b"")
        assert (outcome.status, size < outcome.memory / MIB < 1.05 * size + 4) == ("AC", True)
    assert play_input(game, Program([program, "1000"]), b"").status == "MLE"


@LINUX
def test_an_earlier_child_is_neither_charged_nor_killed(game):
    words = [sys.executable, "-c", "x = b'x' * 150 * 2**20; print(flush=True); input()"]
    with subprocess.Popen(words, stdin=-1, stdout=-1, start_new_session=True) as other:
        other.stdout.readline()
        assert play_input(game, Program(["sleep", "0.1"]), b"").status == "AC"
        other.communicate(b"\n")
    assert other.returncode == 0


def test_a_script_with_a_bad_first_line_is_named(game):
    (game.scratch / "s").write_bytes(b"#!/bin/sh\r\necho 1\r\n")
    (game.scratch / "s").chmod(0o755)
    with pytest.raises(UserError, match=r"cannot run \./s: .*CRLF"):
        play_input(game, Program(["./s"], str(game.scratch)), b"")


@pytest.mark.parametrize(("end", "status"), [("kill -SEGV $$", "RE"), ("sleep 100", "TLE")])
def test_a_broken_game_keeps_only_what_the_judge_answered(game, end, status):
    case = generate(0, 10, 60, 1)
    script = f"yes 0 0 0 0 0 0 0 0 0 0 | head -10; echo 1 2 3; printf '4 5 6'; {end}"
    game = game._replace(limits=Limits(1))
    outcome = play_dialogue(game, Program(["sh", "-c", script]), LineJudge(case))
    assert (outcome.status, replay(case, outcome.output).referee.count) == (status, 1)
    assert outcome.output.endswith(b"\n1 2 3\n")
    assert outcome.message.endswith("was line 11: '1 2 3'; it did not end the line '4 5 6'")


@LINUX
def test_a_timeout_under_load_says_so(game):
    pin = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    spin = [*pin, "sh", "-c", "while :; do :; done"]
    hogs = [subprocess.Popen(spin, start_new_session=True) for _ in range(3)]
    try:
        outcome = play_input(game._replace(limits=Limits(0.6)), Program(spin), b"")
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    assert (outcome.status, outcome.crowded, "other load" in outcome.message) == ("TLE", True, True)


@pytest.mark.parametrize(
    ("signs", "load"),
    [
        ({"seconds": 2.2, "cpu": 1.0, "queued": 1.2}, True),
        ({"seconds": 2.2, "cpu": 1.0, "queued": 0.01}, False),  # it slept
        ({"seconds": 2.2, "cpu": 2.1, "queued": 0.5}, False),
        ({"stop": "time", "seconds": 2.4, "cpu": 2.3, "queued": 0.1}, False),
        ({"stop": "time", "seconds": 2.4, "cpu": 0.5, "starved": True}, True),
    ],
)
def test_load_is_blamed_only_where_it_could_be_the_cause(signs, load):
    result = ProcessResult("", 0, 0, 0, b"", b"")._replace(**signs)
    status, message = verdict(result, Limits(2))
    assert (status, "other load" in message, crowded(result, Limits(2))) == ("TLE", load, load)


@LINUX
def test_ctrl_c_just_as_a_program_starts_leaves_nothing(monkeypatch):
    started = []

    def interrupt(pipe, pid):
        started.append(pid)
        raise KeyboardInterrupt

    monkeypatch.setattr(tree, "_signal_on_close", interrupt)
    with pytest.raises(KeyboardInterrupt):
        tree.ProcessTree(Program(["sleep", "20"]), None, keep_stderr=True)
    assert not psutil.pid_exists(started[0])


def test_a_python_whose_posix_spawn_cannot_start_a_session(game, monkeypatch, tmp_path):
    def refuse(*words, **options):
        raise NotImplementedError("posix_spawnp: setsid unavailable on this platform")

    monkeypatch.setattr("os.posix_spawnp", refuse)
    script = "import os; print(input(), os.getcwd(), os.environ['K'], os.getsid(0)); 1 / 0"
    program = Program([sys.executable, "-S", "-c", script], str(tmp_path), {"K": "v"})
    outcome = play_input(game, program, b"given")
    *said, session = outcome.output.decode().split()
    assert ("ZeroDiv" in outcome.message, said) == (True, ["given", str(tmp_path), "v"])
    assert int(session) != os.getsid(0)
