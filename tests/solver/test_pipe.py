"""`ahc022 solve` as a process."""

import subprocess
import sys

import pytest

from ahc022.tester.problems.ahc022.generator import generate

SOLVE = [sys.executable, "-P", "-m", "ahc022", "solve"]
LAYOUT = generate(0, 10, 60, 400).layout
INPUT = "10 60 400\n" + "".join(f"{y} {x}\n" for y, x in LAYOUT.exits)


def solve(text):
    return subprocess.run(SOLVE, input=text.encode(), capture_output=True, timeout=120)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "ended where L"),
        ("9 60 1\n", "line 1: L must be an integer from 10 to 50"),
        ("10 60 0\n", "S must be"),
        ("10 60 1.5\n", "got '1.5'"),
        ("10 60 1\n0 10\n", "line 2: an exit's x"),
        ("10 60 1\n0 1\n0 1\n", "line 3: exit (0, 1) is given twice"),
        pytest.param("1" * 2**21, "longer than", id="endless line"),
        pytest.param(INPUT, "ended where a reading", id="closed pipe"),
        pytest.param(INPUT + "1001\n", "a reading must be", id="hot reading"),
    ],
)
def test_illegal_input_gets_one_line(text, message):
    done = solve(text)
    [line] = done.stderr.decode().splitlines()
    assert message in line
    assert done.returncode != 0


def test_it_stops_at_minus_one_whatever_the_line_ends():
    clean = solve(INPUT + "500\n-1\n500\n")
    assert len(clean.stdout.splitlines()) == 10 + 2
    messy = "\ufeff" + (INPUT + "500\n-1\n").replace("\n", " \r\n\r\n")
    assert solve(messy).stdout == clean.stdout
