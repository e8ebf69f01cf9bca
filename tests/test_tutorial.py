"""The manual's tutorial, played from its own commands."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TUTORIAL = Path(__file__).parents[1] / "docs" / "tutorial.md"
STEPS = "".join(re.findall(r"```sh\n(.*?)```", TUTORIAL.read_text("utf-8"), re.DOTALL))
RUST_START = (
    "rm main.cpp\ncargo init --quiet --name solver --vcs none\ncp later/greedy.rs src/main.rs\n"
)


def play(folder, commands):
    """What each command printed, by the words that it starts with."""
    (folder.parent / "ahc022").write_text(f'#!/bin/sh\nexec {sys.executable} -Pm ahc022 "$@"\n')
    (folder.parent / "ahc022").chmod(0o755)
    env = os.environ | {"PATH": f"{folder.parent}{os.pathsep}{os.environ['PATH']}"}
    said = {}
    for line in commands.replace("--time-limit 2", "--time-limit 100").splitlines():
        done = subprocess.run(line, shell=True, cwd=folder, env=env, capture_output=True, text=True)
        assert done.returncode == line.endswith("--name annealer"), line + done.stdout + done.stderr
        said[" ".join(line.split()[1:4])] = " ".join(done.stdout.split())
    return said


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
@pytest.mark.parametrize("suffix", ["cpp", "rs"])
def test_the_tutorial(tmp_path, copy_example, suffix):
    copy_example("depots", folder := tmp_path / "depots")
    in_rust = RUST_START + STEPS.replace("main.cpp", "src/main.rs").replace(".cpp", ".rs")
    said = play(folder, STEPS if suffix == "cpp" else in_rust)
    assert "Used twice" in said["show annealer --where"]
    assert (folder / "vis.html").stat().st_size and (folder / "report.html").stat().st_size
    # The order of the cases follows from the program, which differs with the machine's CPU.
    lost = "fixed is worse than first|fixed has little chance of ending ahead"
    assert suffix == "rs" or re.search(lost, said["run --name fixed"])
    assert "dropped" in said["run --name sweep"]
    assert "tuned is better than first" in said["run --name tuned"]
    assert "tuned ends at" in (folder / "vis.html").read_text()
    assert "[DATA] moves ×0." in said["compare fixed tuned"]
    assert all(words in said["compare first tuned"] for words in ("spread cases", "No split helps"))
    assert "Each doubling of time changes the score" in said["run --time-scale 0.25,1,4"]
    assert "The scores agree" in said["bundle --run tuned"]
    assert '"COLD"' in (folder / f"submit.{suffix}").read_text()


def test_an_interactive_contest(tmp_path, copy_example):
    copy_example("sonar", folder := tmp_path / "sonar")
    said = play(
        folder,
        "ahc022 init --objective max --measure total --time-limit 2\n"
        "ahc022 run --name wide --seeds 0-39 --set RADIUS=400\n"
        "ahc022 run --name narrow --vs wide --set RADIUS=1\n"
        "ahc022 vis --run wide narrow --seed $(ahc022 show narrow --worst 1)\n"
        "ahc022 bundle --run best",
    )
    assert "narrow is worse than wide" in said["run --name narrow"]
    assert "The scores agree with run wide" in said["bundle --run best"]
