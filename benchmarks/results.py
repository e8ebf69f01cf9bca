"""Time the commands that read results, start-up included, on a large simulated store.

    python benchmarks/results.py [--runs 200] [--cases 3000] [--keep DIR]

The floor is a process that starts, imports numpy and reads every run's records.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from ahc022.tester.core.case import Case
from ahc022.tester.problems.ahc022.estimate import contest_best
from ahc022.tester.problems.ahc022.problem import AHC022
from ahc022.tester.store import layout
from ahc022.tester.store.folder import Store
from ahc022.tester.store.records import CHECK, checks_of, record_type

COMMANDS = ("list", "compare", "show", "rate", "rate --json", "recommend")
FLOOR = f"""
import pathlib, sys, numpy
for path in pathlib.Path(sys.argv[1]).glob("*/{layout.RECORDS}"):
    numpy.fromfile(path, "u1")
"""


def simulate(root: Path, runs: int, cases: int) -> None:
    """Write each run's records in one go, which is quicker than adding them case by case."""
    rng = np.random.default_rng(0)
    records = np.zeros(cases, record_type(AHC022.input_features, AHC022.metrics, layout.FORMAT))
    records["index"] = records["seed"] = np.arange(cases)
    records["key"] = rng.integers(2**63, size=cases)
    records["L"], records["N"] = rng.integers(10, 51, cases), rng.integers(60, 101, cases)
    records["S"] = (1 + np.arange(cases) % 30) ** 2
    records["status"] = "AC"
    best = contest_best(records["L"], records["N"], records["S"]) * rng.lognormal(0, 0.08, cases)
    plan = [Case(seed, {}) for seed in range(cases)]
    for k in range(runs):
        records["wrong"] = rng.poisson(records["S"] / rng.uniform(200, 3000))
        cost = 1e14 / (best * rng.uniform(0.6, 1.1) * rng.lognormal(0, 0.08, cases))
        records["placement"], records["measurement"] = cost // 3, cost // 1.5
        records["count"], records["seconds"] = cost // 3000, rng.uniform(0.2, 3, cases)
        records["score"] = np.ceil(1e14 * 0.8 ** records["wrong"] / cost)
        records[CHECK] = checks_of(records)
        info = layout.RunInfo(
            layout.record_of(AHC022()), f"2030-01-01T00:00:00.{k:06}+00:00", cases
        )
        with Store(root).create(f"run-{k}", info, plan, {}):
            records.tofile(root / f"run-{k}" / layout.RECORDS)


def seconds(*words: str) -> float:
    """The best of three."""
    times = []
    for _ in range(3):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-P", *words], check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--cases", type=int, default=3000)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="build the store here, to reuse")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = args.keep or Path(scratch)
        if not Store(root).names():
            simulate(root, args.runs, args.cases)
        floor = seconds("-c", FLOOR, str(root))
        print(f"{'floor':12} {floor:6.2f} s")
        for command in COMMANDS:
            taken = seconds("-m", "ahc022", *command.split(), "--results", str(root))
            print(f"{command:12} {taken:6.2f} s  {taken / floor:5.1f} x the floor")


if __name__ == "__main__":
    main()
