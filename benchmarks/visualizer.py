"""Time `vis` and `report` as users call them, and their pages in headless Chromium.

    python benchmarks/visualizer.py [--results DIR]

Every game has L = 50, N = 100 and 10,000 readings. The floor is `ahc022 judge` scoring the same
output. With --results, the report is timed on the store that `results.py --keep DIR` made.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, sync_playwright

from ahc022.solver.rules import MAX_READINGS
from ahc022.tester.core.case import Case
from ahc022.tester.core.outcome import Outcome
from ahc022.tester.problems.ahc022.generator import generate
from ahc022.tester.problems.ahc022.inputs import format_input
from ahc022.tester.store.folder import Store

L, N = 50, 100
# Name: S, and the field's range. On a faint field the beliefs never settle, which is the most data.
GAMES = {"sharp": (1, 1000), "noisy": (900, 1000), "faint": (400, 300)}
SCRUB = """async () => {
    const slider = document.querySelector("[data-part=slider]");
    const start = performance.now();
    for (let frame = 1; frame <= 100; frame++) {
        slider.value = frame * 99;
        slider.dispatchEvent(new Event("input"));
        await new Promise(requestAnimationFrame);
    }
    return 100000 / (performance.now() - start);
}"""


def random_output(top: int) -> str:
    """A random field and random readings, with a comment for each: the worst case to compress."""
    rng = np.random.default_rng(0)
    field = [" ".join(map(str, row)) for row in rng.integers(top + 1, size=(L, L))]
    moves = rng.integers([0, 1 - L, 1 - L], [N, L, L], (MAX_READINGS, 3))
    readings = [f"# gain {rng.random():.4f}\n{i} {y} {x}" for i, y, x in moves]
    return "\n".join([*field, *readings, "-1 -1 -1", *map(str, range(N))]) + "\n"


def seconds(*words: str | Path, stdin: bytes = b"") -> float:
    """The best of two."""
    times = []
    for _ in range(2):
        start = time.perf_counter()
        command = [sys.executable, "-P", "-m", "ahc022", *words]
        subprocess.run(command, check=True, capture_output=True, input=stdin)
        times.append(time.perf_counter() - start)
    return min(times)


def viewed(browser: Browser, path: Path, scrub: bool) -> str:
    with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
        page.goto(path.as_uri())
        ready = page.wait_for_function("'ready' in document.body.dataset && performance.now()")
        figures = f"{path.stat().st_size / 1e6:.2f} MB, opens in {ready.json_value() / 1e3:.2f} s"
        return figures + (f", scrubs at {page.evaluate(SCRUB):.0f} frames/s" if scrub else "")


def add_run(store: Store, name: str) -> None:
    """A copy of the first run in which every case has a game of 10,000 readings."""
    model = store.open(store.names()[0])
    problem, output = model.problem, random_output(300).encode()
    plan = [
        Case(seed, {key: case[key] for key in problem.features}, (L, N, 400))
        for seed, case in enumerate(model.cases)
    ]
    worst = np.argsort(model.cases["score"])[:5]
    with store.create(name, model.info, plan, {}) as writer:
        for index, case in enumerate(model.cases):
            metrics = {key: case[key] for key in problem.metrics}
            outcome = Outcome("AC", case["score"], case["seconds"], "", metrics, key=case["key"])
            writer.add(
                index, outcome._replace(score=1, output=output) if index in worst else outcome
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, metavar="DIR")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        given, output, page = (Path(scratch, name) for name in ("in", "out", "page.html"))
        for name, (S, top) in GAMES.items():
            given.write_text(format_input(generate(0, L, N, S)))
            output.write_text(random_output(top))
            floor = seconds("judge", "cat", output, stdin=given.read_bytes())
            taken = seconds("vis", given, output, "-o", page)
            print(f"{name}: {taken:.2f} s ({taken / floor:.1f} x the floor),", end=" ")
            print(viewed(browser, page, scrub=True))
        print(f"png: {seconds('vis', given, output, '-o', page.with_suffix('.png')):.2f} s")
        if args.results:
            store = Store(shutil.copytree(args.results, Path(scratch, "results")))
            add_run(store, "reported")
            taken = seconds("report", "reported", "--results", store.root, "-o", page)
            print(f"report: {taken:.2f} s, {viewed(browser, page, scrub=False)}")


if __name__ == "__main__":
    main()
