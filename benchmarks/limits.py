"""Play a submission's heaviest cases on one core: alone, and at half speed beside a busy process.

    ahc022 bundle -o Main.py
    python benchmarks/limits.py python Main.py

Linux only. The judge shares the core too, so these times are on the safe side.
"""

import os
import subprocess
import sys
import time
from contextlib import ExitStack
from tempfile import TemporaryFile

from ahc022.tester.problems.ahc022.estimate import contest_best
from ahc022.tester.problems.ahc022.generator import generate
from ahc022.tester.problems.ahc022.inputs import format_input

L, N = 50, 100


def play(command: list[str], S: int, seed: int) -> tuple[float, float, float]:
    """Wall seconds, peak MiB and relative score."""
    judge = [sys.executable, "-P", "-m", "ahc022", "judge", *command]
    with TemporaryFile("w+") as case, TemporaryFile("w+") as log:
        case.write(format_input(generate(seed, L, N, S)))
        case.seek(0)
        start = time.perf_counter()
        process = subprocess.Popen(judge, stdin=case, stdout=subprocess.DEVNULL, stderr=log)
        *_, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        log.seek(0)
        score = int(log.read().split("Score = ")[1].split()[0])
    return seconds, usage.ru_maxrss / 1024, score / contest_best(L, N, S)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print("| S | Core | Slowest of 3 | Memory | Relative score |")
    for S in (1, 25, 100, 900):
        for shared in (False, True):
            with ExitStack() as stack:
                if shared:
                    busy = subprocess.Popen([sys.executable, "-c", "while True: pass"])
                    stack.callback(busy.kill)
                seconds, memory, scores = zip(
                    *(play(sys.argv[1:], S, seed) for seed in range(3)), strict=True
                )
            cells = [f"{max(seconds):.2f} s", f"{max(memory):.0f} MiB", f"{sum(scores) / 3:.3f}"]
            print(
                "|", " | ".join([str(S), "shared" if shared else "idle", *cells]), "|", flush=True
            )


if __name__ == "__main__":
    main()
