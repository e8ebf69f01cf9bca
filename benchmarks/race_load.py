"""A real annealer against itself, while the machine's load comes and goes. Any verdict is false.

python benchmarks/race_load.py [RACES] [--steady]

Each time it stores two runs, one after the other, and asks `compare`. Then it races the first.
With --steady there is no other load, which shows how often a race takes turns for no reason.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from pathlib import Path
from typing import Any

CASES, CITIES = 40, 300
SETTINGS = """build = "g++ -O2 -o a.out main.cpp"
command = "./a.out"
inputs = "in"

[problem]
name = "tour"
objective = "min"
self_scored = true
"""
ANNEALER = """
#include <bits/stdc++.h>
using namespace std;
int main() {
    auto start = chrono::steady_clock::now();
    int n; cin >> n;
    vector<complex<double>> p(n);
    for (auto& c : p) { double x, y; cin >> x >> y; c = {x, y}; }
    auto d = [&](int i, int j) { return abs(p[i] - p[j % n]); };
    mt19937 rng(1);
    for (double t = 0; t < 1; ) {
        for (int k = 0; k < 200; k++) {
            int i = rng() % n, j = rng() % n;
            if (i > j) swap(i, j);
            double more = i == j ? 0 : d(i, j) + d(i + 1, j + 1) - d(i, i + 1) - d(j, j + 1);
            if (more < -30 * (1 - t) * log((rng() + 1.0) / 4294967296.0))
                reverse(p.begin() + i + 1, p.begin() + j + 1);
        }
        t = chrono::duration<double>(chrono::steady_clock::now() - start).count() / 0.03;
    }
    double length = 0;
    for (int i = 0; i < n; i++) length += d(i, i + 1);
    cerr << "Score = " << llround(length) << endl;
}
"""


def changing_load(done: threading.Event) -> None:
    """From none to three busy processes, for up to four seconds at a time."""
    while not done.is_set():
        spin = [sys.executable, "-S", "-c", "while True: pass"]
        busy = [subprocess.Popen(spin) for _ in range(random.randrange(4))]
        done.wait(random.uniform(0.3, 4))
        for process in busy:
            process.kill()
            process.wait()


def main(races: int, steady: bool) -> None:
    done, compared, raced = threading.Event(), Counter[str](), Counter[str]()
    games = turns = 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "ahc022.toml").write_text(SETTINGS)
        (folder / "main.cpp").write_text(ANNEALER)
        (folder / "in").mkdir()
        for seed in range(CASES):
            points = random.Random(seed).choices(range(1000), k=2 * CITIES)
            (folder / "in" / f"{seed:04}.txt").write_text(" ".join(map(str, [CITIES, *points])))

        def ask(*words: str) -> Any:
            command = [sys.executable, "-m", "ahc022", *words, "--json"]
            told = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            return json.loads(told.stdout or sys.exit(told.stderr))

        if not steady:
            threading.Thread(target=changing_load, args=(done,)).start()
        try:
            for _ in range(races):
                first, second = ask("run")["name"], ask("run")["name"]
                compared[ask("compare", first, second)["verdict"]] += 1
                race = ask("run", "--vs", first)["race"]
                raced[race["verdict"]] += 1
                games, turns = games + race["games"], turns + bool(race["turns_because"])
        finally:
            done.set()
    print(f"compare:  {dict(compared)}")
    print(f"run --vs: {dict(raced)}, {games / races:.0f} games each, {turns} in turns")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("races", type=int, nargs="?", default=40)
    parser.add_argument("--steady", action="store_true")
    main(**vars(parser.parse_args()))
