import pytest

from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule
from ahc022.tester.batch.runner import BatchRunner
from ahc022.tester.batch.setup import Job
from ahc022.tester.core.game import Limits, Outcome
from ahc022.tester.core.generator import Seed
from ahc022.tester.problems.ahc022.cases import input_of
from ahc022.tester.problems.ahc022.own_solver import OwnSolver
from ahc022.tester.problems.ahc022.problem import AHC022
from ahc022.tester.problems.ahc022.protocol import replay
from ahc022.tester.process.playing import crowded
from ahc022.tester.process.supervisor import ProcessResult

JOB = Job(AHC022().generator.cases([Seed(0, {"L": 10, "N": 60, "S": 1})])[0])


def one(runner, job=JOB):
    [(_, outcome)] = runner.play([job])
    return outcome


def test_warm_workers_play_the_same_games_as_pipes(runner_of):
    jobs = [Job(JOB.case, table) for table in ([], [Rule({"preset": "classic"}, {"S": (1, 9)})])]
    results = []
    for warm in (False, True):
        with runner_of(solver=OwnSolver(warm)) as runner:
            results.append([(o.score, o.metrics, o.key) for _, o in runner.play(jobs)])
            output = one(runner, jobs[1]).output
        assert replay(input_of(JOB.case), output).referee.result().score == results[-1][1][0]
    assert results[0] == results[1]
    assert results[0][0] != results[0][1]


class Crowd:
    """Workers on which the first job is too slow unless it runs alone."""

    def __init__(self, width):
        self.width, self.submitted, self.done = width, 0, []

    def submit(self, ticket, job):
        outcome = Outcome("AC") if self.submitted else Outcome("TLE", crowded=True)
        self.done.append((ticket, outcome))
        self.submitted += 1

    def finished(self):
        done, self.done = self.done, []
        return done

    def abandon(self):
        pass

    def close(self):
        pass


@pytest.mark.parametrize(("width", "status"), [(1, "TLE"), (2, "AC")])
def test_a_crowded_case_is_played_again_after_the_others(
    desk, runner_of, monkeypatch, width, status
):
    crowd = Crowd(width)
    monkeypatch.setattr(BatchRunner, "_start_workers", lambda *_: crowd)
    with runner_of(*desk.solver()) as runner:
        results = list(runner.play([JOB] * 3))
    assert (dict(results)[0].status, len(results)) == (status, 3)
    assert [index for index, _ in results].index(0) == (0 if width == 1 else 2)


def test_only_a_near_miss_or_a_starved_solver_counts_as_crowded():
    ending, limits = ProcessResult("", 0, 4.1, 0, b"", b""), Limits(4)
    assert crowded(ending, limits)
    assert crowded(ending._replace(stop="time", seconds=4.4, starved=True), limits)
    assert not crowded(ending._replace(stop="time", seconds=4.4), limits)


def test_a_warm_game_is_stopped_at_its_limit(runner_of):
    with runner_of(solver=OwnSolver(True), limits=Limits(1e-4)) as runner:
        assert one(runner).status == "TLE"


def test_an_unset_parameter_drops_out_of_the_command(runner_of):
    words = ["--a", "{a}", "--b={b}", "{b}", "x{a}y", "--c", "{c}", "{other}"]
    with runner_of("sh", "-c", 'echo "$@"', "sh", *words, unset=("a", "b", "c")) as runner:
        assert one(runner, Job(JOB.case, [Rule({"c": 1})])).output == b"xy --c 1 {other}\n"


def test_ahc022_solve_as_a_command_gets_a_spare_game_to_compile_in(desk, runner_of):
    (desk.folder / "ahc022").write_text('#!/bin/sh\nhead -1 >> "$PIDS"\n')
    (desk.folder / "ahc022").chmod(0o755)
    with runner_of("./ahc022", "solve", "--set", "x={x}"):
        assert desk.pids() == [50, 95, 36]


@pytest.mark.parametrize(
    ("word", "reason"),
    [
        ("a.out", "write ./a.out"),
        ("a.py", "its interpreter"),
        ("./a.py", "not executable"),
        ("python3 a.py", "leave out the quotes"),
        ("./b", "no such"),
    ],
)
def test_a_program_that_cannot_start_is_explained(desk, runner_of, word, reason):
    (desk.folder / "a.out").touch(0o755)
    (desk.folder / "a.py").touch()
    with pytest.raises(UserError, match=reason), runner_of(word):
        pass


@pytest.mark.parametrize("warm", [False, True])
def test_our_solver_is_played_from_its_snapshot(runner_of, warm):
    runner = runner_of(solver=OwnSolver(warm))
    files, edited = runner.entrants[0].snapshot.files, b"def play(*_): raise ValueError('stored')"
    files["game.py"] = files["game.py"]._replace(digest=runner.setup.files.add(edited))
    with runner:
        assert "stored" in one(runner).message


def test_a_failed_games_output_is_kept_up_to_its_fault(runner_of):
    script = (
        "yes 0 0 0 0 0 0 0 0 0 0 | head -10; exec 3<&0; cat <&3 >/dev/null & "
        "seq 8000 | sed 's/.*/# a long comment about reading &, as solvers print\\n0 0 0/'; echo x"
    )
    with runner_of("sh", "-c", script) as runner:
        outcome = one(runner)
    game = replay(input_of(JOB.case), outcome.output)
    assert (game.referee.count, game.fault) == (8000, outcome.message)
    assert len(outcome.output) > 2**18 and game.fault.startswith("line 16011")


def test_a_new_batch_does_not_wait_for_an_abandoned_one(desk, runner_of):
    hang = Job(JOB.case, [Rule({"mode": "sleep"})])
    with runner_of(*desk.solver("{mode}"), jobs=2, limits=Limits(1000)) as runner:
        assert next(runner.play([hang, JOB]))[0] == 1
        desk.until(lambda: len(desk.pids()) == 2)
        assert one(runner).status == "AC"
        assert not any(map(desk.alive, desk.pids()))
