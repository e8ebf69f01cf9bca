"""Games of AHC022, played through the library."""

import json
import os
import re
from functools import partial

import pytest

from ahc022 import UserError
from ahc022.solver.table import Rule
from ahc022.tester.play.batch import Batch
from ahc022.tester.play.stage import Job
from ahc022.tester.problems.ahc022.generator import generate
from ahc022.tester.problems.ahc022.protocol import replay
from ahc022.tester.store.snapshot import FileStore
from ahc022.tester.workbench import Workbench

INPUT = generate(0, 10, 60, 1)


@pytest.fixture
def one(bench):
    """Plays the smallest case, and gives the run."""
    return partial(bench.run, seeds=0, fix="L=10,N=60,S=1", time_limit=100, jobs=1)


def test_warm_workers_play_the_same_games_as_pipes(one):
    results = []
    for how in ("ours", "warm"):
        runs = [one(params=params, **{how: True}) for params in ({}, {"preset": "classic"})]
        rows = [run.rows()[0] for run in runs]
        results.append([(row["score"], row["placement"], row["count"]) for row in rows])
        assert replay(INPUT, runs[1].output(0)).referee.result().score == rows[1]["score"]
    assert results[0] == results[1]
    assert results[0][0] != results[0][1]


def test_a_warm_game_is_stopped_at_its_limit(one):
    assert one(warm=True, time_limit=1e-4).rows()[0]["status"] == "TLE"


def test_an_unset_parameter_drops_out_of_the_command(desk):
    (desk.folder / "ahc022.toml").write_text('[params]\na = "1:2"\nb = "1:2"\nc = "1:2"')
    words = ["--a", "{a}", "--b={b}", "{b}", "x{a}y", "--c", "{c}", "{other}"]
    command = ["sh", "-c", 'echo "$@"', "sh", *words]
    run = Workbench(desk.folder).run(seeds=0, command=command, params={"c": 1})
    assert run.output(0) == b"xy --c 1 {other}\n"


def test_ahc022_solve_as_a_command_gets_a_spare_game_to_compile_in(desk, one):
    (desk.folder / "ahc022").write_text('#!/bin/sh\nhead -1 >> "$PIDS"\n')
    (desk.folder / "ahc022").chmod(0o755)
    one(command="./ahc022 solve --set x={x}")
    assert desk.pids() == [50, 95, 36, 10, 60, 1]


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
def test_a_program_that_cannot_start_is_explained(desk, one, word, reason):
    (desk.folder / "a.out").touch(0o755)
    (desk.folder / "a.py").touch()
    with pytest.raises(UserError, match=reason):
        one(command=[word])


@pytest.mark.parametrize("how", ["ours", "warm"])
def test_our_solver_is_played_from_its_snapshot(bench, one, how):
    folder = bench.store.root / one(**{how: True}).name
    snapshot = json.loads((folder / "files.json").read_text())
    edited = FileStore(bench.store.root).add(b"def play(*_): raise ValueError('stored')")
    snapshot["files"]["game.py"][0] = edited
    (folder / "files.json").write_text(json.dumps(snapshot))
    (folder / "cases.bin").write_bytes(b"")
    assert "stored" in bench.resume(folder.name).rows()[0]["message"]


def test_a_failed_games_output_is_kept_up_to_its_fault(one):
    run = one(
        command="yes 0 0 0 0 0 0 0 0 0 0 | head -10; exec 3<&0; cat <&3 >/dev/null & "
        "seq 8000 | sed 's/.*/# a long comment about reading &, as solvers print\\n0 0 0/'; echo x"
    )
    game = replay(INPUT, run.output(0))
    assert (game.referee.count, game.fault) == (8000, run.rows()[0]["message"])
    assert len(run.output(0)) > 2**18 and game.fault.startswith("line 16011")


def test_new_jobs_do_not_wait_for_abandoned_ones(desk, bench):
    request = bench.request(command=desk.solver("{mode}"), seeds=0, jobs=2, time_limit=1000)
    good, hang = Job(request.cases[0]), Job(request.cases[0], [Rule({"mode": "sleep"})])
    with Batch(request) as batch:
        batch.add(request.version())
        assert next(batch.play([hang, good]))[0] == 1
        desk.until(lambda: len(desk.pids()) == 2)
        assert batch.play_all([good])[0].status == "AC"
        assert not any(map(desk.alive, desk.pids()))


def test_a_solver_gets_the_users_environment_and_no_open_file_of_ours(one, monkeypatch):
    for name in ("PYTHONSAFEPATH", "PYTHONWARNINGS", "OMP_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    before = dict(os.environ)
    said = one(command="env >&2; ls -l /proc/self/fd/ | grep -c pipe >&2").stderr(0).decode()
    assert not re.search("^(PYTHONSAFEPATH|PYTHONWARNINGS|OMP_NUM_THREADS)=", said, re.M)
    assert int(said.split()[-1]) <= 3 and dict(os.environ) == before
