import shutil
import subprocess
import sys
from concurrent.futures import Future

import pytest

from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule
from ahc022.tester.batch.guard import SolverChanged
from ahc022.tester.batch.player import Player
from ahc022.tester.batch.setup import Job, Setup
from ahc022.tester.outcome import Outcome
from ahc022.tester.process.supervisor import Ending, Limits
from ahc022.tester.process.verdict import crowded
from ahc022.tester.protocol import replay
from ahc022.tester.seed_lists import Seed
from ahc022.tester.selection import from_seed

JOB = Job(from_seed(Seed(0, 10, 60, 1)))
EASY = Limits(seconds=100)


def player_of(desk, *command, **options):
    return Player(Setup(command=command, folder=desk.folder, limits=EASY, **options))


def one(player, job=JOB):
    [(_, outcome)] = player.play([job])
    return outcome


def test_warm_workers_play_the_same_games_as_pipes():
    jobs = [
        Job(JOB.instance, table) for table in ([], [Rule({"preset": "classic"}, {"S": (1, 9)})])
    ]
    results = []
    for warm in (False, True):
        with Player(Setup(warm=warm, limits=EASY)) as player:
            results.append([(o.score, o.metrics, o.key) for _, o in player.play(jobs)])
            output = one(player, jobs[1]).output
        assert replay(JOB.instance.case(), output).referee.result().score == results[-1][1][0]
    assert results[0] == results[1]
    assert results[0][0] != results[0][1]


def test_a_script_and_its_imports_are_frozen(desk):
    (desk.folder / "main.py").write_text("import rogue\n")
    (desk.folder / "unrelated.py").write_text("")
    with player_of(desk, sys.executable, "main.py") as player:
        before = one(player, Job(JOB.instance, [Rule({"STEP": 7})]))
        (desk.folder / "unrelated.py").write_text("# edited")
        assert player_of(desk, sys.executable, "main.py").version == player.version
        (desk.folder / "rogue.py").write_text("raise SystemExit(1)")
        assert one(player, Job(JOB.instance, [Rule({"STEP": 7})])).score == before.score > 0
        assert before.data["step"] == 7
    assert player_of(desk, sys.executable, "main.py").version != player.version


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_a_binary_is_frozen_and_its_source_kept(desk):
    (desk.folder / "main.c").write_text("int main() { return 5; }")
    with player_of(desk, "./a.out", build="cc main.c", home=desk.folder) as player:
        (desk.folder / "main.c").write_text("int main() { return 6; }")
        subprocess.run(["cc", "main.c"], cwd=desk.folder, check=True)
        assert one(player).message == "exited with code 5"
    assert b"return 5" in player.snapshot.source["main.c"]
    assert "a.out" not in player.snapshot.source


@pytest.mark.parametrize(
    ("command", "edited"),
    [
        (("sh", "wrapper.sh"), "rogue.py"),
        ((sys.executable, "-m", "rogue"), "rogue.py"),
        (("sh", "-c", f"{sys.executable} rogue.py 2>> log.txt"), "rogue.py"),
        ((sys.executable, "rogue.py", "good", "weights.txt", "pids"), "weights.txt"),
    ],
    ids=["wrapper", "module", "shell", "data"],
)
def test_what_cannot_be_frozen_is_watched_but_logs_are_not(desk, command, edited):
    (desk.folder / "wrapper.sh").write_text(f"exec {sys.executable} ./rogue.py\n")
    for name in ("weights.txt", "log.txt", "pids"):
        (desk.folder / name).write_text("1\n")
    with player_of(desk, *command) as player:
        assert one(player).status == "AC"
        (desk.folder / edited).touch()
        assert one(player).status == "AC"
        with (desk.folder / edited).open("a") as file:
            file.write("# changed\n")
        with pytest.raises(SolverChanged, match=edited):
            one(player)


class Crowd:
    """Workers on which the first job is too slow unless it runs alone."""

    lost = ()

    def __init__(self, width):
        self.width, self.submitted = width, []

    def submit(self, job):
        self.submitted.append(job)
        future = Future()
        future.set_result(
            Outcome("TLE", crowded=True) if len(self.submitted) == 1 else Outcome("AC")
        )
        return future

    def close(self):
        pass


@pytest.mark.parametrize(("width", "status"), [(1, "TLE"), (2, "AC")])
def test_a_crowded_case_is_played_again_after_the_others(desk, monkeypatch, width, status):
    crowd = Crowd(width)
    monkeypatch.setattr(Player, "_start_workers", lambda *_: crowd)
    with player_of(desk, *desk.solver()) as player:
        results = list(player.play([JOB] * 3))
    assert (dict(results)[0].status, len(results)) == (status, 3)
    assert [index for index, _ in results].index(0) == (0 if width == 1 else 2)


def test_only_a_near_miss_or_a_starved_solver_counts_as_crowded():
    ending, limits = Ending("", 0, 4.1, 0, b"", b""), Limits(4)
    assert crowded(ending, limits)
    assert crowded(ending._replace(stop="time", seconds=4.4, starved=True), limits)
    assert not crowded(ending._replace(stop="time", seconds=4.4), limits)


def test_a_warm_game_is_stopped_at_its_limit():
    with Player(Setup(warm=True, limits=Limits(1e-4))) as player:
        assert one(player).status == "TLE"


def test_an_unset_parameter_drops_out_of_the_command(desk):
    words = ["--a", "{a}", "--b={b}", "{b}", "x{a}y", "--c", "{c}", "{other}"]
    with player_of(desk, "sh", "-c", 'echo "$@"', "sh", *words, optional=("a", "b", "c")) as player:
        assert one(player, Job(JOB.instance, [Rule({"c": 1})])).output == b"xy --c 1 {other}\n"


def test_ahc022_solve_as_a_command_gets_a_spare_game_to_compile_in(desk):
    (desk.folder / "ahc022").write_text('#!/bin/sh\nhead -1 >> "$PIDS"\n')
    (desk.folder / "ahc022").chmod(0o755)
    with player_of(desk, "./ahc022", "solve", "--set", "x={x}"):
        assert desk.pids() == [50, 95, 36]


def test_listed_data_is_part_of_the_version(desk):
    def version():
        return player_of(desk, *desk.solver(), home=desk.folder, data=("*.bin",)).version

    with pytest.raises(UserError, match="no file matches"):
        version()
    (desk.folder / "model.bin").write_text("1")
    first = version()
    (desk.folder / "model.bin").write_text("2")
    assert version() != first
