"""Ctrl-C at random moments of each command: how long it takes to end, and what it prints.

    python benchmarks/interrupts.py [--tries 100]

A moment counts from when the interpreter reaches our first line. `--from-exec` counts it from the
start of the process: in the milliseconds before that line, Python itself may print a traceback.
"""

import argparse
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import psutil

PROMISED = 2  # seconds
AHC022 = [str(Path(sys.executable).with_name("ahc022"))]
# The installed script, which also says when it has been reached.
MARKED = "import os, sys; from ahc022.cli import main; os.close(int(sys.argv.pop(1))); exit(main())"
SETTINGS = """command = "sh solver.sh"
[problem]
inputs = "in"
scorer = "sed 's/^/Score = /' {out}"
objective = "maximize"
features = ["N"]
"""
SOLVER = 'read n; sleep "${PAUSE:-0}"; echo $((n + ${K:-0}))\n'
OURS = "--config ours/ahc022.toml"
# Each with the latest moment to try, in seconds.
COMMANDS = {
    "run --set PAUSE=0.1": 1.5,
    "run --set PAUSE=30 --time-limit 60": 1.5,
    "run --vs a --set K=1": 1,
    "run --sweep K=1,2,3 --set PAUSE=0.1": 1.5,
    "tune --param K=1:100000 --set K=1 --trials 9999": 4,
    f"run {OURS} --seeds 0-999": 4,
    f"run {OURS} --seeds 0-999 --warm": 4,
    f"gen {OURS} 0-9999 --dir ours/in": 1,
    "judge sleep 30": 0.3,
    "list": 0.4,
    "show a": 0.4,
    "compare a b": 0.4,
    "rate": 0.6,
    "report a b --force": 1.5,
    "serve --port 0": 2,
}


def set_up() -> None:
    for folder in ("in", "ours"):
        Path(folder).mkdir()
    for seed in range(300):
        Path(f"in/{seed:04}.txt").write_text(f"{seed + 10}\n")
    Path("ahc022.toml").write_text(SETTINGS)
    Path("solver.sh").write_text(SOLVER)
    Path("ours/ahc022.toml").touch()
    for words in ("run --name a", "run --name b --set K=2", f"gen {OURS} 0 --dir ours/one"):
        subprocess.run([*AHC022, *words.split()], check=True, stdout=subprocess.DEVNULL)


def interrupt(command: str, moment: float, from_exec: bool) -> tuple[float, str, int] | None:
    """The time to end, its stderr, and the processes that it left. None if it had finished."""
    reached, mark = os.pipe()
    start = AHC022 if from_exec else [sys.executable, "-P", "-c", MARKED, str(mark)]
    with Path("ours/one/0000.txt").open() as given, tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            [*start, *command.split()],
            stdin=given,
            stdout=subprocess.DEVNULL,
            stderr=log,
            pass_fds=() if from_exec else [mark],
            process_group=0,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        os.close(mark)
        os.read(reached, 1)
        os.close(reached)
        time.sleep(moment)
        if process.poll() is not None:
            assert process.returncode == 0, f"{command} failed: {log.seek(0) or log.read()}"
            return None
        began = time.perf_counter()
        os.killpg(process.pid, signal.SIGINT)
        try:
            process.wait(30)
        finally:
            process.kill()
        seconds = time.perf_counter() - began
        log.seek(0)
        return seconds, log.read(), survivors()


def survivors() -> int:
    """Processes that have inherited our mark, a moment after the command has ended."""
    time.sleep(0.3)
    marked = (p for p in psutil.process_iter(["environ"]) if p.info["environ"])
    return sum(p.info["environ"].get("INTERRUPTED_BY") == str(os.getpid()) for p in marked)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tries", type=int, default=100)
    parser.add_argument("--from-exec", action="store_true")
    args = parser.parse_args()
    rng, times, bad = random.Random(0), [], 0
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        set_up()
        os.environ["INTERRUPTED_BY"] = str(os.getpid())
        while len(times) < args.tries:
            command = list(COMMANDS)[len(times) % len(COMMANDS)]
            moment = COMMANDS[command] * rng.random() ** 2  # often in start-up
            if ended := interrupt(command, moment, args.from_exec):
                seconds, said, left = ended
                times.append(seconds)
                if seconds > PROMISED or left or "Traceback" in said or "Exception" in said:
                    bad += 1
                    print(f"{command}, at {moment:.3f} s: {seconds:.2f} s, {left} left\n{said}")
    times.sort()
    print(
        f"{bad} of {len(times)} were slow, printed a traceback or left a process; "
        f"median {times[len(times) // 2]:.2f} s, slowest {times[-1]:.2f} s"
    )
    sys.exit(bad > 0)


if __name__ == "__main__":
    main()
