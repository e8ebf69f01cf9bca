"""Time `vis`, `report` and `serve` as users call them, and their pages in headless Chromium.

    python benchmarks/visualizer.py [--only games|store] [--runs 200] [--cases 3000]

games: AHC022's page, where every game has L = 50, N = 100 and 10,000 readings. The floor is
`ahc022 judge` scoring the same output.
store: the dashboard and the report on the simulated contest of results.py, whose `vis` draws a dot
for each of an output's 5,000 lines.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Browser, Frame, Page, sync_playwright

from ahc022 import Workbench
from ahc022.solver.rules import MAX_READINGS
from ahc022.tester.core.case import Case
from ahc022.tester.core.game import Outcome
from ahc022.tester.problems.ahc022.generator import generate
from ahc022.tester.problems.ahc022.inputs import format_input
from ahc022.tester.store.layout import RunInfo, record_of
from results import simulate

L, N = 50, 100
# Name: S, and the field's range. On a faint field the beliefs never settle, which is the most data.
GAMES = {"sharp": (1, 1000), "noisy": (900, 1000), "faint": (400, 300)}
VIS = """awk 'BEGIN { print "<svg viewBox=\\"0 0 1000 1000\\">" }
    { print "<circle r=\\"3\\" cx=\\"" $1 "\\" cy=\\"" $2 "\\"/>" }
    END { print "</svg>" }' "$1" >vis.html"""
AHC022 = [sys.executable, "-P", "-m", "ahc022"]
SCREEN = {"width": 1440, "height": 900}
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
        subprocess.run([*AHC022, *words], check=True, capture_output=True, input=stdin)
        times.append(time.perf_counter() - start)
    return min(times)


def viewed(browser: Browser, path: Path, scrub: bool) -> str:
    with browser.new_page(viewport=SCREEN) as page:
        page.goto(path.as_uri())
        ready = page.wait_for_function("'ready' in document.body.dataset && performance.now()")
        figures = f"{path.stat().st_size / 1e6:.2f} MB, opens in {ready.json_value() / 1e3:.2f} s"
        return figures + (f", scrubs at {page.evaluate(SCRUB):.0f} frames/s" if scrub else "")


@contextmanager
def served(browser: Browser) -> Iterator[tuple[Page, psutil.Process]]:
    """A new server's first view, asked for in an empty browser as soon as its address is known."""
    with browser.new_page(viewport=SCREEN) as page:
        page.set_default_timeout(300_000)
        start = time.perf_counter()
        with psutil.Popen([*AHC022, "serve", "--port", "0"], stdout=subprocess.PIPE) as server:
            try:
                address = re.findall(r"http://\S+", server.stdout.readline().decode())[0]
                print(f"  the server starts in {time.perf_counter() - start:.2f} s")
                with timed("the first view"):
                    page.goto(address)
                    wait_for(page, "body[data-ready]")
                yield page, server
            finally:
                server.kill()


@contextmanager
def timed(what: str) -> Iterator[None]:
    start, used = time.perf_counter(), cpu_seconds()
    yield
    taken = time.perf_counter() - start
    used = sum(now - used.get(pid, 0) for pid, now in cpu_seconds().items())
    print(f"  {what}: {taken:.2f} s ({used:.2f} s of CPU, in the server and the browser)")


def cpu_seconds() -> dict[int, float]:
    found = {}
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            found[child.pid] = sum(child.cpu_times()[:2])
    return found


def wait_for(page: Page | Frame, selector: str) -> None:
    """Playwright's own waits look only twice a second."""
    page.wait_for_function("(selector) => document.querySelector(selector)", arg=selector)


def open_view(page: Page, view: str) -> None:
    page.locator(f"nav a[data-key={view}]").click()
    wait_for(page, f"body[data-ready] main[data-key={view}]")


def open_cases(page: Page) -> None:
    for what, target in (("a case", "tbody td"), ("a case beside another run's", "tbody a")):
        with timed(what):
            with page.expect_event("framenavigated", lambda frame: "/case" in frame.url) as opened:
                page.locator(f"[data-cases] {target}").first.dispatch_event("click")
            wait_for(opened.value, "body[data-ready]")
            opened.value.wait_for_load_state()  # which waits for the pictures' frames too
        page.get_by_role("button", name="Close").click()
        page.locator("dialog").wait_for(state="hidden")


def peak_memory(server: psutil.Process) -> str:
    if (status := Path(f"/proc/{server.pid}/status")).exists():
        return f"{int(re.findall(r'VmHWM:.(.*)kB', status.read_text())[0]) / 2**10:.0f} MiB at most"
    return f"{server.memory_info().rss / 2**20:.0f} MiB at the end"


def time_games(browser: Browser) -> None:
    given, output, page = map(Path, ("in", "out", "page.html"))
    for name, (S, top) in GAMES.items():
        given.write_text(format_input(generate(0, L, N, S)))
        output.write_text(random_output(top))
        floor = seconds("judge", "cat", output, stdin=given.read_bytes())
        taken = seconds("vis", given, output, "-o", page)
        print(f"{name}: {taken:.2f} s ({taken / floor:.1f} x the floor),", end=" ")
        print(viewed(browser, page.absolute(), scrub=True))
    print(f"png: {seconds('vis', given, output, '-o', page.with_suffix('.png')):.2f} s")

    contest, plan = Workbench(), [Case(0, {"L": L, "N": N, "S": S}, (L, N, S))]
    for k in range(2):
        info = RunInfo(record_of(contest.problem), f"2030-01-01T00:00:0{k}+00:00", 1)
        with contest.store.create(f"run-{k}", info, plan, {}) as writer:
            writer.add(0, Outcome("AC", 1, output=output.read_bytes()))
    print(f"dashboard, with the {name} game:")
    with served(browser) as (dashboard, server):
        open_view(dashboard, "run")
        open_cases(dashboard)
        print(f"  the server: {peak_memory(server)}")


def add_played_run(contest: Workbench, name: str, second: int) -> None:
    """A run like the first, which also has outputs and `[DATA]` values."""
    model, rng = contest.store.open("run-0"), np.random.default_rng(second)
    output = "".join(f"{x} {y}\n" for x, y in rng.integers(1000, size=(5000, 2))).encode()
    info = replace(model.info, started=f"2030-01-01T00:01:0{second}+00:00")
    plan = [model.planned(index) for index in range(len(model.plan))]
    scores = np.ceil(model.cases["score"] * rng.lognormal(-0.5, 0.08, len(plan)))
    with contest.store.create(name, info, plan, {"main.cpp": name.encode()}) as writer:
        for index, (case, score) in enumerate(zip(plan, scores, strict=True)):
            data = {"steps": int(rng.integers(10**6)), "heat": rng.random()}
            writer.add(index, Outcome("AC", score, 1.9, data=data, output=output, key=case.key))


def time_store(browser: Browser, runs: int, cases: int) -> None:
    simulate(Path.cwd(), runs - 2, cases)
    Path("vis.sh").write_text(VIS)
    with Path("ahc022.toml").open("a") as settings:
        settings.write('vis = "sh vis.sh {out}"\n')
    for second, name in enumerate(("old", "new")):
        add_played_run(Workbench(), name, second)
    print(f"dashboard, with {runs:,} runs of up to {cases:,} cases:")
    with served(browser) as (page, server):
        for view in ("source", "ratings", "run", "seeds"):
            with timed(f"the view {view}"):
                open_view(page, view)
        open_cases(page)
        with timed("the seeds of all runs"):
            page.locator("[name=columns]").select_option("all")
            page.locator("[data-cases] th", has_text="run-0").wait_for()
        print(f"  the server: {peak_memory(server)}")
    taken = seconds("report", "old", "new")
    print(f"report: {taken:.2f} s, {viewed(browser, Path('report.html').absolute(), scrub=False)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("games", "store"))
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--cases", type=int, default=3000)
    args = parser.parse_args()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        if args.only != "store":
            with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
                time_games(browser)
        if args.only != "games":
            with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
                time_store(browser, args.runs, args.cases)


if __name__ == "__main__":
    main()
