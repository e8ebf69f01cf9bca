"""Time a game on a fixed field, side by side with the C++ prototype of the design.

    python benchmarks/engine.py

It builds prototype.cpp with g++. That program's `learn` mode writes out a field, which it then
plays with the hub of each layout at that field's origin. Our engine plays the same field in the
same way, on layouts of its own, with the defaults and with the quicker settings that self-play
uses. Both count CPU time.
"""

import os
import re
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ahc022.solver.board import Ints, hub
from ahc022.solver.rules import score
from ahc022.solver.selfplay import SelfPlay, quick
from ahc022.solver.settings import resolve
from ahc022.tester.problems.ahc022.generator import generate

L, N = 30, 80
LAYOUTS, GAMES = 40, 4
BUILD = ["g++", "-O3", "-march=native", "-ffast-math", "-std=c++20"]


def theirs(program: Path, S: int) -> tuple[Ints, float, float]:
    """A field, the mean score on it in millions, and the milliseconds for a game."""
    with TemporaryDirectory() as folder:
        dump = Path(folder, "field.txt")
        knobs = {"LEARN": "2", "BUDGET": "0", "TRIALS": str(GAMES), "DUMP": str(dump)}
        knobs["SHAPE"] = "4" if S >= 729 else "0"
        command = [str(program), "learn", *map(str, (L, N, S, LAYOUTS))]
        printed = subprocess.check_output(command, env=os.environ | knobs, text=True)
        figures = dict(re.findall(r"(\S+)=([\d.]+)", printed))
        return np.loadtxt(dump, np.int64), float(figures["score"]), float(figures["ms/game"])


def ours(field: Ints, S: int, fast: bool) -> tuple[float, float]:
    scores, seconds = [], 0.0
    for seed in range(LAYOUTS):
        layout = generate(seed, L, N, S).layout
        settings = resolve(layout)
        player = SelfPlay(layout, quick(settings) if fast else settings, seed)
        player.set_field(np.roll(field, hub(layout), (0, 1)))
        for _ in range(GAMES):
            start = time.thread_time()
            player.rehearse()
            seconds += time.thread_time() - start
            scores.append(
                score(player.wrong, int(player.game.field.placement), int(player.game.measurement))
            )
    return float(np.mean(scores)) / 1e6, 1e3 * seconds / len(scores)


def compare(program: Path) -> None:
    print("| S | Prototype | Defaults | Ratio | Self-play's settings | Ratio |")
    for S in (1, 100, 900):
        field, their_score, their_time = theirs(program, S)
        cells = [f"{their_time:.1f} ms, {their_score:.4g}M"]
        for fast in (False, True):
            our_score, our_time = ours(field, S, fast)
            cells += [f"{our_time:.1f} ms, {our_score:.4g}M", f"{our_time / their_time:.2f}×"]
        print("|", " | ".join([str(S), *cells]), "|", flush=True)


def main() -> None:
    with TemporaryDirectory() as folder:
        program, source = Path(folder, "prototype"), Path(__file__).with_name("prototype.cpp")
        subprocess.run([*BUILD, source, "-o", program], check=True)
        compare(program)


if __name__ == "__main__":
    main()
