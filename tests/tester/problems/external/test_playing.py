"""Statuses under testers that behave as the official ones do."""

import os
import sys

import pytest

from ahc022.tester.core.case import Case
from ahc022.tester.core.game import Game, Limits, Program
from ahc022.tester.problems.external.problem import play_hosted
from ahc022.tester.problems.external.scoring import Scoring

TESTER = """
import subprocess, sys
way, *command = sys.argv[1:]
hoard = b"x" * 2**20 * (150 if way == "hoards" else 0)
solver = subprocess.Popen(command, stdin=-1, stdout=-1, start_new_session=way == "detaches")
solver.stdin.write(b"5\\n")
solver.stdin.flush()
line = solver.stdout.readline().decode()
print(line, end="")
if line.strip().isdigit():
    way == "waits" and solver.wait()
    print("Score =", line.strip(), file=sys.stderr)
else:
    way == "waits" and solver.kill()
    print("Parse error: " + line if line else "It has terminated", "Score = 0", file=sys.stderr)
"""
WAYS = pytest.mark.parametrize("way", ["leaves", "waits", "detaches"])


@pytest.fixture
def play(tmp_path):
    def play(way, script, seconds=100, env=None, shell=("sh", "-c")):
        tester = Program([sys.executable, "-S", "-c", TESTER, way])
        game = Game(Case(0, {}), Limits(seconds, 100 * 2**20), tmp_path, lambda: tester)
        scoring = Scoring("tester", r"Score = (\d+)", None, True)
        return play_hosted(game, Program([*shell, script], str(tmp_path), env), b"", scoring)

    return play


@WAYS
def test_what_comes_after_the_answer_is_kept(play, way):
    late = play(way, "read n; echo $n; sleep 0.3; echo '# bye'; echo '[DATA] late = 1' >&2")
    assert (late.status, late.score, late.data) == ("AC", 5, {"late": 1})
    assert late.seconds > 0.2


@WAYS
@pytest.mark.parametrize("first", ["", "echo 5; sleep 0.2;"])
def test_a_crash_is_re(play, way, first):
    crashed = play(way, f"{first} echo why >&2; kill -ABRT $$")
    assert (crashed.status, crashed.score) == ("RE", 0)
    assert crashed.message == "killed by SIGABRT (Aborted): why"


@WAYS
def test_a_hang_after_the_answer_is_tle(play, way):
    hung = play(way, "echo 5; sleep 100", seconds=0.5)
    assert (hung.status, hung.score, hung.output) == ("TLE", 0, b"5\n")
    assert "gave its answer, but did not exit" in hung.message


def test_half_a_line_before_a_hang_is_not_stored(play):
    hung = play("leaves", "printf x; sleep 100", seconds=0.5)
    assert (hung.status, hung.output) == ("TLE", b"")
    assert "did not end the line 'x'" in hung.message


@WAYS
@pytest.mark.parametrize("then", ["sleep 1000", "read n; read n; exit 3"])
def test_illegal_output_comes_first(play, way, then):
    wrong = play(way, f"echo 'Score = 999'; {then}", seconds=1000)
    assert (wrong.status, "Parse error" in wrong.message) == ("WA", True)


def test_the_memory_is_the_solvers_alone(play):
    small = play("hoards", "sleep 0.3; echo 5")
    assert (small.status, 0 < small.memory < 8 * 2**20) == ("AC", True)
    large = play("leaves", "print(5, flush=True); b'x' * 120 * 2**20", shell=(sys.executable, "-c"))
    assert large.status == "MLE"


def test_parameters_that_a_shell_would_lose_arrive(play):
    env = os.environ | {"a.b": "1", "x-y": "2", "OPTIND": "3", "code": "4"}
    script = "import os; print(*map(os.getenv, ['a.b', 'x-y', 'OPTIND', 'code']), sep='')"
    assert play("waits", script, env=env, shell=(sys.executable, "-c")).score == 1234
