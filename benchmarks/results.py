"""Time the commands that read results, start-up included, on a large simulated store.

    python benchmarks/results.py [--runs 200] [--cases 3000] [--keep DIR]

The contest is minimised and has input files. One run in four stopped early, as a race does. The
floor is a process that starts, imports numpy and reads every run's records.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from ahc022 import Workbench
from ahc022.tester.store import layout
from ahc022.tester.store.records import CHECK, checks_of, record_type

SETTINGS = """
[problem]
name = "simulated"
scorer = "true"
objective = "min"
features = ["N", "D"]
"""
LATER = SETTINGS.replace('"D"]', '"D", "Q"]') + '[features]\nratio = "Q / N"\n'
COMMANDS = (
    *("list", "list --measure total", "list --measure rank", "list --cases"),
    *("list --config later.toml --by ratio", "compare run-0 run-1", "show run-0"),
    *("rate", "rate --json", "recommend run-0"),
)
FLOOR = f"""
import pathlib, numpy
for path in pathlib.Path("results").glob("*/{layout.RECORDS}"):
    numpy.fromfile(path, "u1")
"""


def simulate(home: Path, runs: int, cases: int) -> None:
    """The first run is stored in the usual way. The others share its files, but for the records."""
    (home / "ahc022.toml").write_text(SETTINGS)
    (home / "later.toml").write_text(LATER)
    contest, rng = Workbench(home / "ahc022.toml"), np.random.default_rng(0)
    problem, root = contest.problem, contest.store.root
    plan = []
    for seed in range(cases):
        numbers = [*rng.integers([30, 2, 100], [101, 26, 3000]), *rng.integers(10**6, size=1000)]
        plan.append(problem.case_of(" ".join(map(str, numbers)).encode(), seed))
    info = layout.RunInfo(layout.record_of(problem), "2030-01-01T00:00:00+00:00", cases)
    with contest.store.create("run-0", info, plan, {}):
        pass
    records = np.zeros(cases, record_type(problem.features, problem.metrics))
    records["index"] = records["seed"] = np.arange(cases)
    records["key"], records["status"] = [case.key for case in plan], "AC"
    for name in problem.features:
        records[name] = [case.features[name] for case in plan]
    size = 1e4 * records["N"] * rng.lognormal(0, 0.3, cases)
    for k in range(runs):
        folder = root / f"run-{k}"
        if k:
            shutil.copytree(root / "run-0", folder, copy_function=os.link)
        records["score"] = np.ceil(size * rng.uniform(1, 1.6) * rng.lognormal(0, 0.08, cases))
        records["seconds"] = rng.uniform(1.8, 1.9, cases)
        records[CHECK] = checks_of(records)
        played = rng.integers(10, cases) if k % 4 == 3 else cases
        started = {"started": f"2030-01-01T00:00:01.{k:06}+00:00"}
        contents = {
            layout.RECORDS: records[np.argsort(rng.normal(np.arange(played), 2))].tobytes(),
            layout.INFO: json.dumps(info.to_json() | started).encode(),
        }
        for name, content in contents.items():
            (folder / name).unlink()
            (folder / name).write_bytes(content)


def measured(home: Path, *words: str) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak MiB: the best of three."""
    trials = []
    for _ in range(3):
        start = time.perf_counter()
        quiet = subprocess.DEVNULL
        child = subprocess.Popen(
            [sys.executable, "-P", *words], cwd=home, stdout=quiet, stderr=quiet
        )
        _, status, used = os.wait4(child.pid, 0)
        if status:
            raise SystemExit(f"failed in {home}: python {' '.join(words)}")
        cpu = used.ru_utime + used.ru_stime
        trials.append((time.perf_counter() - start, cpu, used.ru_maxrss / 1024))
    return min(trials)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--cases", type=int, default=3000)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="build the store here, to reuse")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = args.keep or Path(scratch)
        if not (home / "results").exists():
            home.mkdir(parents=True, exist_ok=True)
            simulate(home, args.runs, args.cases)
        rows = {"floor": ["-c", FLOOR]} | {c: ["-m", "ahc022", *c.split()] for c in COMMANDS}
        for name, words in rows.items():
            seconds, cpu, memory = measured(home, *words)
            print(f"{name:36} {seconds:6.2f} s {cpu:6.2f} s of CPU {memory:6.0f} MiB", flush=True)


if __name__ == "__main__":
    main()
