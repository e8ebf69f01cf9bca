"""How soon a study of our solver is back at work after kill -9.

The clock runs from the start of the command to the end of its first new trial, on two quick cases.

    python benchmarks/tuner_resume.py [--trials 100]
"""

import argparse
import subprocess
import sys
import time
from collections import Counter
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from ahc022.tester.tuning import storage

STUDY = "--set pattern=hot-cell decoder=exit-first --only S=1 --cases 2 --name s --minutes 60 -j 1"


def seconds_until_killed(folder: str, trials: int) -> float:
    began = time.perf_counter()
    command = [sys.executable, "-m", "ahc022", "tune", *STUDY.split()]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        lines = list(islice((line for line in process.stderr if line.startswith("trial")), trials))
        seconds = time.perf_counter() - began
        time.sleep(0.04)  # into the next trial
        process.kill()
    assert len(lines) == trials, "the study ended by itself"
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    trials = parser.parse_args().trials
    with TemporaryDirectory() as folder:
        print(f"{trials} trials took {seconds_until_killed(folder, trials):.1f} s")
        for _ in range(3):
            print(f"resumed, and played a trial, in {seconds_until_killed(folder, 1):.1f} s")
        stored = storage.load(Path(folder, "results"), "s")
        assert stored
        print(dict(Counter(trial.state.name for trial in stored.searches["S 1"].trials)))


if __name__ == "__main__":
    main()
