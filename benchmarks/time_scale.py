"""What a scaled clock costs, and whether it is the same as giving a solver more time.

    python benchmarks/time_scale.py [CASES]

It times one reading of each clock. Then a real annealer at scale 4 plays in turns with the same
one built with four times the time, and with itself at scale 1.
"""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from race_load import ANNEALER, CITIES, SETTINGS

from ahc022 import Workbench
from ahc022.tester.play.batch import Batch
from ahc022.tester.play.stage import Job
from ahc022.tester.process.clock import clock_library, scaling_words
from ahc022.tester.stats.paired import mean_interval

READINGS = """
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>
double real() { timespec t; syscall(SYS_clock_gettime, 1, &t); return t.tv_sec * 1e9 + t.tv_nsec; }
template <class F> void measure(F read) {
    double least = 1e18;
    for (int round = 0; round < 200; round++) {
        double start = real();
        for (int k = 0; k < 5000; k++) read();
        least = std::min(least, real() - start);
    }
    printf("%f ", least / 5000);
}
int main() {
    measure([] { std::chrono::steady_clock::now(); });
    measure([] { timeval t; gettimeofday(&t, 0); });
    measure([] { clock(); });
}
"""


def cost(folder: Path) -> None:
    (folder / "clock.so").write_bytes(clock_library())
    subprocess.run(
        ["g++", "-O2", "-x", "c++", "-", "-o", "read"],
        input=READINGS.encode(),
        cwd=folder,
        check=True,
    )
    starts = [(), scaling_words(folder / "clock.so", 4)] * 3
    times = [subprocess.check_output([*start, folder / "read"]).split() for start in starts]
    plain, scaled = np.array(times, float).reshape(3, 2, -1).min(axis=0)
    for name, a, b in zip(["steady_clock", "gettimeofday", "clock"], plain, scaled, strict=True):
        print(f"{name:13} {a:6.1f} ns, and {b:6.1f} ns when scaled")


def truth(folder: Path, cases: int) -> None:
    (folder / "ahc022.toml").write_text(SETTINGS)
    (folder / "in").mkdir()
    for seed in range(cases):
        points = random.Random(seed).choices(range(1000), k=2 * CITIES)
        (folder / "in" / f"{seed:04}.txt").write_text(" ".join(map(str, [CITIES, *points])))
    request = Workbench(folder).request(time_scale=4)
    usual = request.limits._replace(time_scale=1)
    with Batch(request) as batch:
        for text in (ANNEALER, ANNEALER.replace("/ 0.03", "/ 0.12")):
            (folder / "main.cpp").write_text(text)
            batch.add(request.version())
        ways = [(1, usual), (0, request.limits), (0, usual)]
        jobs = (Job(case, (), v, limits=limits) for case in request.cases for v, limits in ways)
        built, *others = np.log([game.score for game in batch.play_all(jobs)]).reshape(-1, 3).T
    for name, logs in zip(["scale 4", "scale 1"], others, strict=True):
        gap = mean_interval(logs - built)
        ends = f"{gap.low:+.2%} to {gap.high:+.2%}"
        print(f"{name}, against four times the time: {gap.mean:+.2%} ({ends})")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        cost(Path(name))
        truth(Path(name), int(sys.argv[1]) if sys.argv[1:] else 200)
