"""What a run's private copy and the check of its scorer cost: python benchmarks/storage.py"""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

SETTINGS = """command = "./a.out"
[problem]
inputs = "in"
scorer = "./score {in} {out}"
objective = "maximize"
"""
SOLVER = """#include <bits/stdc++.h>
int main() { std::map<int, std::string> m; m[1] = "VERSION-000000"; std::cerr << m[1]; puts("5"); }
"""
SCORER = '#!/bin/sh\necho "Score = $(cat "$2")"\n'


def make_project(folder: Path) -> Path:
    (folder / "in").mkdir(parents=True)
    for number in range(100):
        (folder / "in" / f"{number:04}.txt").write_text(f"{number}\n")
    for name, text in {"ahc022.toml": SETTINGS, "main.cpp": SOLVER, "score": SCORER}.items():
        (folder / name).write_text(text)
    (folder / "score").chmod(0o755)
    subprocess.run(["g++", "-O2", "-g", "-static", "main.cpp"], cwd=folder, check=True)
    return folder


def run(folder: Path, seeds: str = "0") -> float:
    began = time.perf_counter()
    words = [sys.executable, "-m", "ahc022", "run", "--seeds", seeds]
    subprocess.run(words, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    runs = parser.parse_args().runs
    with TemporaryDirectory() as name:
        plain, rust = (make_project(Path(name, each)) for each in ("plain", "rust"))
        for number in range(50_000):
            path = rust / "target" / "release" / "build" / str(number // 500) / f"{number}.o"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        without, beside = map(min, zip(*((run(plain), run(rust)) for _ in range(5)), strict=True))
        print(f"One case: {without:.2f} s, and {beside:.2f} s beside 50,000 files in target/")

        run(plain, "0-99")
        same, rebuilt = [], []
        for number in range(5):
            same.append(run(plain))
            (plain / "score").write_text(f"{SCORER}# {number}\n")
            rebuilt.append(run(plain))
        print(f"One case: {min(same):.2f} s, and {min(rebuilt):.2f} s after a new, equal scorer")

        program = (plain / "a.out").read_bytes()
        for number in range(runs):
            (plain / "a.out").write_bytes(program.replace(b"N-000000", b"N-%06d" % number))
            run(plain)
        size = sum(path.stat().st_size for path in (plain / "results" / ".files").iterdir())
        print(f"{runs} versions of a {len(program) / 1e6:.1f} MB program: {size / 1e6:.0f} MB kept")


if __name__ == "__main__":
    main()
