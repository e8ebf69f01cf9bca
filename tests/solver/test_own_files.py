"""Users' own patterns and decoders. Each command is a process, since a file declares parameters."""

import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

MANUAL = (Path(__file__).parents[2] / "docs/own-parts.md").read_text("utf-8")
ONE_CASE = "--seeds 0 --fix L=12 --fix S=25"


def shell(folder, line):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    line = re.sub(r"^ahc022", f"{sys.executable} -P -m ahc022", line)
    environment = os.environ | {"PATH": path}
    return subprocess.run(
        line, shell=True, cwd=folder, env=environment, capture_output=True, text=True
    )


def scores(folder, run):
    return [
        case["score"]
        for case in json.loads(shell(folder, f"ahc022 show {run} --json").stdout)["cases"]
    ]


@pytest.fixture
def folder(tmp_path):
    for name, text in re.findall(r"Save this as `(\S+)`.*?```python\n(.*?)```", MANUAL, re.DOTALL):
        (tmp_path / name).write_text(text, "utf-8")
    return tmp_path


def test_the_manuals_examples_play_tune_and_bundle(folder):
    first, *rest, last = re.search(r"```sh\n(.*?)```", MANUAL, re.DOTALL)[1].splitlines()
    for line in [first, *rest]:
        done = shell(folder, line)
        assert done.returncode == 0, done.stderr
    assert tomllib.loads((folder / "best.toml").read_text())["pattern"] == str(folder / "cone.py")
    direct = "ahc022 run --name direct --warm --seeds 0-1 --fix L=12 --fix S=25 --params best.toml"
    assert shell(folder, f"{direct} --set decoder=sweep.py").returncode == 0
    assert str(folder) not in (folder / "Main.py").read_text("utf-8")
    for name in "cone.py", "sweep.py":
        (folder / name).unlink()
    assert shell(folder, last.replace(" run ", " run --name bundled ")).returncode == 0
    assert scores(folder, "bundled") == scores(folder, "direct")
    assert min(scores(folder, "bundled")) > 40_000_000


def test_a_run_keeps_the_file_and_a_print_does_not_reach_the_judge(folder):
    text = (
        (folder / "cone.py").read_text("utf-8").replace("    way =", "    print('hi')\n    way =")
    )
    (folder / "My Cone.py").write_bytes(("\ufeffprint(1)\n" + text).replace("\n", "\r\n").encode())
    done = shell(
        folder, f"ahc022 run --name a {ONE_CASE} --set 'pattern=My Cone.py' cone_height=40"
    )
    assert done.returncode == 0, done.stderr
    assert scores(folder, "a")[0] > 40_000_000
    assert "My Cone.py" in shell(folder, "ahc022 source a").stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "there is no file"),
        ("def make(:", "SyntaxError"),
        ("\nimport nowhere", "line 2: ModuleNotFoundError"),
        ("x = 1", "does not define `make`"),
        ("from ahc022.solver.params import number\nnumber('stop', 1, 0, 2, '')", "declared twice"),
        ("import joblib\nimport rich\nmake = 1", "line 2: the judge has no module rich"),
    ],
)
def test_a_bad_file_gets_one_line(tmp_path, text, message):
    if text:
        (tmp_path / "bad.py").write_text(text)
    done = shell(tmp_path, "ahc022 bundle --set pattern=bad.py")
    [line] = done.stderr.splitlines()
    assert message in line
    assert done.returncode != 0
    assert not (tmp_path / "Main.py").exists()
