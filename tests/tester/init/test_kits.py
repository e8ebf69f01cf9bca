"""Each kind of official kit, from `init` alone."""

import os
import pty
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from ahc022 import Workbench
from ahc022.cli import COMMANDS, main
from ahc022.tester.core.game import Game, Limits, Program
from ahc022.tester.problems.external.problem import External

SCORED, HOSTED = "tools/target/release/vis {in} {out}", "tools/target/release/tester"
JUDGES = {
    "ahc001": ("scorer", SCORED),
    "ahc003": ("tester", HOSTED + " {in}"),
    "ahc008": ("tester", HOSTED),
    "ahc016": ("tester", HOSTED),
    "ahc021": ("scorer", SCORED),
    "ahc036": ("scorer", SCORED),
    "ahc039": ("scorer", SCORED),
    "ahc040": ("tester", HOSTED),
    "ahc043": ("scorer", SCORED),
}


@pytest.mark.parametrize("like", JUDGES)
def test_a_kit_of_each_kind(user, make_kit, like):
    make_kit(user.folder, like)
    user.write("main.py")
    problem = user.init("--objective", "min")["problem"]
    key, command = JUDGES[like]
    assert problem[key] == command
    assert problem.get("vis") == (None if like == "ahc016" else SCORED)
    assert problem.get("features") == (None if like == "ahc021" else ["N", "eps"])
    assert "Seed 0: AC, score 9," in user.said
    before = user.files()
    assert user.scores("--seeds", "3,500") == {3: 12, 500: 509}
    [illegal] = user.cases("--seeds", 0, "--set", "ANSWER=99")
    assert (illegal["status"], "Out of range: 99" in illegal["message"]) == ("WA", True)
    assert user.files() == before


def test_a_real_kit_is_built(user, copy_example):
    copy_example("depots", user.folder, built=False)
    keys = user.init("--objective", "Minimise", "--measure", "total", "--time-limit", "30")
    assert (keys["time_limit"], keys["problem"]["measure"]) == (30, "total")
    assert keys["problem"]["features"] == ["N", "K"]
    [case] = user.cases("--seeds", 7, "--fix", "N=5", "--fix", "k=5")
    assert (case["N"], case["K"]) == (5, 5)
    Path("tools/target/release/vis").unlink()
    assert user.scores("--seeds", 0) == {0: 16792}


def test_a_real_interactive_kit(user, copy_example):
    copy_example("sonar", user.folder)
    assert user.init("--objective", "max")["problem"]["tester"] == HOSTED
    assert user.scores("--seeds", "0-1") == {0: 2339, 1: 8333}


def test_a_contestants_batch_runner_is_neither_built_nor_started(user, make_kit):
    tools = make_kit(user.folder, "ahc008")
    user.write(tools / "src/bin/tester.rs", 'fn main() { fs::read_dir("./tools/in/"); }')
    (tools / "target/release/tester").unlink()
    assert user.init("--objective", "max")["problem"]["scorer"] == SCORED


def test_in_a_pipe_the_missing_option_is_named(user, make_kit):
    make_kit(user.folder)
    for name in ("main.py", "main.cpp"):
        user.write(name)
    for words, missing in [((), "--objective"), (("--objective", "max"), "--solver")]:
        code, said = user.call("init", *words)
        assert (code, missing in said, Path("ahc022.toml").exists()) == (2, True, False)
    assert user.init("--objective", "max", "--solver", "main.py")["command"].endswith(" main.py")


@pytest.mark.parametrize("answer", [b"sol", b"2"])
def test_on_a_terminal_it_asks(user, make_kit, answer):
    make_kit(user.folder)
    for name in ("main.py", "solver.py"):
        user.write(name)
    os.utime("solver.py", (0, 0))
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"up\nMIN\n%b\n30\n\n" % answer)
    words = [sys.executable, "-P", "-m", "ahc022", "init"]
    done = subprocess.run(words, stdin=terminal, stdout=terminal, timeout=300)
    assert (done.returncode, b"expected one of" in os.read(keyboard, 9999)) == (0, True)
    os.close(keyboard), os.close(terminal)
    keys = tomllib.loads(Path("ahc022.toml").read_text())
    assert (keys["command"].split()[-1], keys["time_limit"]) == ("solver.py", 30)
    assert (keys["problem"]["objective"], keys["problem"]["measure"]) == ("minimize", "relative")


def test_it_says_what_to_fix_and_keeps_the_file(user, make_kit):
    make_kit(user.folder)
    user.write("main.py", "print(99)")
    code, said = user.call("init", "--objective", "max")
    assert (code, "Seed 0: WA" in said, "Out of range: 99" in said) == (1, True, True)
    user.write("main.py")
    assert "--force" in user.call("init", "--objective", "min")[1]
    assert user.init("--objective", "min", "--force")["problem"]["objective"] == "minimize"


def test_a_solver_that_scores_itself(user):
    user.write("in/0000.txt", "5 6\n")
    user.write("in/0001.txt", "7 6\n")
    user.write("main.py", "import sys\nprint('Score =', input().split()[0], file=sys.stderr)")
    problem = user.init("--objective", "max")["problem"]
    assert (problem["self_scored"], problem["features"]) == (True, ["x1", "x2"])
    assert user.scores() == {0: 5, 1: 7}
    assert user.scores("--", "echo", "Score = 1{SEED04}") == {0: 10000, 1: 10001}
    assert {case["status"] for case in user.cases("--", "true")} == {"WA"}


@pytest.mark.parametrize("command", ["run", "gen 0-2", "tune", "bundle", "run --ours"])
@pytest.mark.parametrize("place", [".", "tools", "solver/src"])
def test_nothing_falls_back_to_ahc022(user, make_kit, monkeypatch, command, place):
    make_kit(user.folder)
    Path(place).mkdir(parents=True, exist_ok=True)
    monkeypatch.chdir(place)
    before = user.files()
    code, said = user.call(*command.split())
    assert (code, "ahc022 init" in said, user.files()) == (2, True, before)


def test_a_first_line_like_ahc022s_does_not_make_it_that_contest(user, make_kit):
    user.write(make_kit(user.folder) / "in/0000.txt", "20 70 4\n" + "1 2 3\n" * 70)
    assert "ahc022 init" in user.call("run")[1]


def test_ahc022_can_be_asked_for_and_its_own_kit_is_known(user, make_kit):
    tools = make_kit(user.folder)
    user.write("ahc022.toml", 'command = "./a.out"')
    assert "add [problem]" in user.call("gen", 0)[1]
    user.write("ahc022.toml", '[problem]\nname = "AHC022"')
    assert user.call("gen", 0)[0] == 0
    shutil.move("in/0000.txt", tools / "in/0000.txt")
    assert "problem" not in user.init("--force")


@pytest.mark.parametrize("words", [(), ("--time-limit", 9)])
def test_a_timeout_under_the_default_limit_names_the_key(user, make_kit, monkeypatch, words):
    make_kit(user.folder)
    user.init("--objective", "max", *words)
    monkeypatch.setattr(External, "limits", Limits(0.01))
    problem = Workbench().problem
    game = Game(problem.case_of(b"1 2", 0), problem.limits, user.folder, lambda: Program(()))
    outcome = problem.play(game, Program(["sleep", "30"]))
    assert (outcome.status, "set time_limit" in outcome.message) == ("TLE", not words)


@pytest.mark.parametrize("words", [["judge", "true"], ["solve"]])
def test_ahc022s_own_commands_say_whose_they_are(make_kit, desk, words):
    make_kit(desk.folder)
    assert "ahc022 init" in desk.call(*words, input="5 0.1\n").stderr
    desk.call("init", "--objective", "max")
    assert "is for AHC022 only" in desk.call(*words, input="5 0.1\n").stderr


@pytest.mark.parametrize("command", sorted(set().union(*COMMANDS.values()) - {"solve"}))
def test_no_help_speaks_of_ahc022s_features(capsys, command):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert not re.findall(r".*\b[LS]\b.*", capsys.readouterr().out)


def test_ahc022s_kit_is_known_with_no_inputs(user, make_kit):
    shutil.rmtree((tools := make_kit(user.folder)) / "in")
    user.write(tools / "src/lib.rs", "pub struct Costs { pub measure_cost: u64 }")
    assert "problem" not in user.init()


def test_a_kit_is_found_in_a_deeper_folder_unless_there_are_several(user, make_kit):
    make_kit(user.folder / "official")
    user.write("main.py")
    assert user.init("--objective", "max")["problem"]["inputs"] == "official/tools/in"
    make_kit(user.folder / "next")
    code, said = user.call("init", "--objective", "max", "--force")
    assert (code, "next/tools, official/tools" in said) == (2, True)


def test_one_case_is_played_without_making_a_hundred(user, make_kit):
    shutil.rmtree((tools := make_kit(user.folder)) / "in")
    (gen := tools / "target/release/gen").write_text(
        gen.read_text().replace("exec ", f"cat >> {user.folder.parent}/asked\nexec ")
    )
    user.write("main.py")
    user.init("--objective", "max")
    assert 0 < len(Path("../asked").read_text().split()) < 30


@pytest.mark.parametrize("complaint", ["Usage: vis <seed> <in> <out>", "no such file: out/7.txt"])
def test_a_vis_with_other_arguments_is_asked_about(user, make_kit, complaint):
    vis = make_kit(user.folder) / "target/release/vis"
    vis.write_text(f'#!/bin/sh\n[ $# = 3 ] && echo Score = 6 || echo "{complaint}"')
    user.write("main.py")
    code, said = user.call("init", "--objective", "max")
    assert (code, complaint in said) == (2, True)
    keys = user.init("--objective", "max", "--scorer", f"{vis} {{SEED}} {{in}} {{out}}")
    assert ("vis" in keys["problem"], "AC, score 6," in user.said) == (False, True)


def test_a_failed_case_of_ahc022_gives_exit_code_1(user):
    user.write("main.py", "print(input())")
    assert user.call("init")[0] == 1
