"""Time traces, a command's feature and `compare --split`, start-up included.

    python benchmarks/inside.py [--cases 3000] [--keep DIR]

The solver is in C, and does nothing but print as many [TRACE] lines as it is told.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ahc022 import Workbench
from results import measured

SETTINGS = """command = "./solver"
time_limit = 20
[problem]
inputs = "in"
self_scored = true
objective = "max"
features = ["N", "D"]
"""
FEATURE = '[features]\nE = { command = "awk NR==2 {in}" }\n'
SOLVER = r"""
#include <stdio.h>
#include <stdlib.h>
int main() {
  int n, d, e, lines = atoi(getenv("LINES")), lean = atoi(getenv("LEAN"));
  if (scanf("%d %d %d", &n, &d, &e) != 3) return 1;
  srand(n * e + lean);
  for (int k = 1; k <= lines; k++)
    fprintf(stderr, "[TRACE] t=%.4f score=%d T=%.4g\n", 2.0 * k / lines, k + rand() % 999, 9e3 / k);
  printf("Score = %d\n", 1000 + lean * (e < 300 ? 50 : -50) + rand() % 100);
}
"""
RUNS = {"plain-a": (0, 0), "plain-b": (0, 1), "traced-a": (500, 0), "traced-b": (500, 1)}
COMMANDS = (
    *("list", "list --config feature.toml", "show plain-a", "show traced-a"),
    *("compare plain-a plain-b", "compare traced-a traced-b"),
    "compare plain-a plain-b --config feature.toml --split",
    *("report plain-a plain-b", "report traced-a traced-b", "vis --run traced-a traced-b"),
)


def once(home: Path, command: str) -> float:
    start, words = time.perf_counter(), [sys.executable, "-Pm", "ahc022", *command.split()]
    subprocess.run(words, cwd=home, check=True, capture_output=True)
    return time.perf_counter() - start


def play(home: Path, cases: int) -> None:
    (home / "in").mkdir(parents=True)
    (home / "ahc022.toml").write_text(SETTINGS)
    (home / "feature.toml").write_text(SETTINGS + FEATURE)
    (home / "solver.c").write_text(SOLVER)
    subprocess.run(["gcc", "-O2", "-o", "solver", "solver.c"], cwd=home, check=True)
    for k in range(cases):
        (home / f"in/{k:04}.txt").write_text(f"{10 + k} {k % 7}\n{k * 7919 % 1000}\n")
    for name, (lines, lean) in RUNS.items():
        seconds = once(home, f"run --name {name} --set LINES={lines} LEAN={lean}")
        size = (home / "results" / name / "logs.bin").stat().st_size
        print(f"run, {lines} lines a game: {seconds:.1f} s, {size / 1e6:.1f} MB of logs")
    print(f"list, computing the feature: {once(home, 'list --config feature.toml'):.1f} s")
    flood = Workbench(home, home / "flood").run(seeds=0, params={"LINES": 10**6, "LEAN": 0})
    start, env = time.perf_counter(), {"LINES": "1000000", "LEAN": "0"}
    subprocess.run("./solver <in/0000.txt 2>&1 | cat >/dev/null", shell=True, cwd=home, env=env)
    floor = time.perf_counter() - start
    print(f"a million lines: {flood.rows()[0]['seconds']:.2f} s, and {floor:.2f} s into cat")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=3000)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="play here, or reuse its runs")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = args.keep or Path(scratch)
        if not (home / "results").exists():
            play(home, args.cases)
        for command in COMMANDS:
            seconds, _, memory = measured(home, "-m", "ahc022", *command.split())
            print(f"{command:56} {seconds:6.2f} s {memory:6.0f} MiB", flush=True)


if __name__ == "__main__":
    main()
