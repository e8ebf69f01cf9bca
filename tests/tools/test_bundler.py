"""The submission, in a clean venv that has only the judge's numpy and numba."""

import os
import subprocess
import sys
import venv

import pytest

from ahc022.cli import main
from ahc022.solver import machine
from ahc022.solver.game import play
from ahc022.solver.table import parse_assignments
from ahc022.tester.problems.ahc022.generator import generate
from ahc022.tester.problems.ahc022.inputs import format_input
from ahc022.tester.problems.ahc022.referee import Referee

JUDGES = {
    (3, 11): ["numpy==1.24.1", "numba==0.57.0"],
    (3, 13): ["numpy==2.2.6", "numba==0.61.2"],
}


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("judge")
    venv.create(folder, with_pip=True, symlinks=True)
    packages = JUDGES.get(sys.version_info[:2], ["numpy", "numba"])
    subprocess.run([folder / "bin/pip", "install", "-q", "--no-compile", *packages], check=True)
    return folder / "bin/python"


def bundled(folder, *words):
    assert main(["bundle", "--no-check", "-o", str(folder / "Main.py"), *words]) == 0
    return folder / "Main.py"


def judged(python, path, case):
    command = [sys.executable, "-P", "-m", "ahc022", "judge", python, path.name]
    environment = os.environ | {"XDG_CACHE_HOME": str(path.parent / "cache")}
    done = subprocess.run(
        command, input=format_input(case), capture_output=True, text=True, cwd=path.parent,
        env=environment, check=True,
    )  # fmt: skip
    return int(done.stderr.split("Score = ")[1].split()[0])


def in_process(case, *words):
    referee = Referee(case)
    play(case.layout, referee, [parse_assignments(words)])
    return referee.result().score


@pytest.mark.parametrize(
    ("S", "word"),
    [(4, "games=30"), (729, "race_games=1"), (16, "preset=classic"), (324, "decoder=halving")],
)
def test_it_plays_our_game_with_no_compile_step_and_writes_nothing(python, tmp_path, S, word):
    path, case = bundled(tmp_path, "--set", word), generate(1, 20, 60, S)
    (tmp_path / "solver.py").write_text("raise SystemExit('shadowed')")
    assert path.stat().st_size <= 512 * 1024
    if machine.host() != machine.JUDGE:
        pytest.skip("the shipped machine code is for another kind of machine")
    assert judged(python, path, case) == in_process(case, word)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["Main.py", "solver.py"]


def test_on_another_cpu_the_compile_step_builds_the_kernels_from_source(python, tmp_path):
    path, case = bundled(tmp_path), generate(1, 20, 60, 400)
    path.write_text(path.read_text().replace("SHIPPED[machine.JUDGE] =", "SHIPPED['', ''] ="))
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    words = ["run", "--seeds", "1", "--fix", "S=400", "--", python, path.name]
    done = subprocess.run(
        [sys.executable, "-P", "-m", "ahc022", *words],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
    )
    assert b"1 AC" in done.stdout  # no game lives long enough to compile, so `run` did it first
    assert len(list((tmp_path / "cache").rglob("*.o"))) == 1
    command = [python, path, "ONLINE_JUDGE"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment) as step:
        assert step.wait(timeout=300) == 0  # its stdin is still open
    assert judged(python, path, case) > 0.6 * in_process(case)


def test_it_replaces_an_earlier_bundle_but_not_the_users_own_file(tmp_path, capsys):
    path = bundled(tmp_path)
    assert "'stop': 4.0" in bundled(tmp_path, "--set", "stop=4").read_text()
    path.write_text("print('mine')")
    assert main(["bundle", "-o", str(path)]) == 2
    assert path.read_text() == "print('mine')"
    assert "--force" in capsys.readouterr().err
