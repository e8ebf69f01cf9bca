import itertools
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import zlib
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import urljoin

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from ahc022.cli import main
from ahc022.tester.core.case import Case, content_key
from ahc022.tester.core.game import Outcome
from ahc022.tester.problems.ahc022.generator import generate
from ahc022.tester.problems.ahc022.inputs import format_input
from ahc022.tester.problems.external.problem import External
from ahc022.tester.store.folder import Store
from ahc022.tester.store.layout import RunInfo, record_of

PATIENCE_MS = 120_000
expect.set_options(timeout=PATIENCE_MS)
TOY = External("toy", ("N", "K"), maximize=False, scorer=("sh", "vis.sh", "{in}", "{out}"))
TOY_FILES = {
    "ahc022.toml": '[problem]\nname = "toy"\nobjective = "min"\nmeasure = "total"\n'
    'features = ["N", "K"]\nscorer = "sh vis.sh {in} {out}"\n',
    "vis.sh": """text="<text y='50'>$(cat $1) / $(cat $2)</text>"
        echo "<svg width='99' height='99'>$text</svg>" >vis.html
        echo "Score = $(cat $2)"\n""",
}


@pytest.fixture(scope="session")
def installed():
    """The path of the first of these programs that is there. Only CI must have one."""

    def find(*names):
        found = next(filter(None, map(shutil.which, names)), None)
        if not found:
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {names[0]}")
        return found

    return find


@pytest.fixture(scope="module")
def browser(installed):
    found = installed("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def visit(browser):
    """Open a file or address. The test fails on any script error, dialog or request elsewhere.

    Keywords are options of the browser's context.
    """
    complaints = []

    def open_page(where, **options):
        served = str(where).startswith("http:")
        address = where if served else Path(where).resolve().as_uri()
        own = urljoin(address, "/") if served else address
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 900}} | options)
        contexts.enter_context(context).set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("console", lambda line: line.type == "error" and complaints.append(line.text))
        page.on("pageerror", complaints.append)
        page.on("dialog", lambda dialog: complaints.append(dialog) or dialog.dismiss())
        page.on("request", lambda sent: sent.url.startswith(own) or complaints.append(sent))
        page.goto(address)
        page.wait_for_selector("body[data-ready]")
        return page

    with ExitStack() as contexts:
        yield open_page
    assert not complaints


@pytest.fixture
def press_in():
    """Press a key on an element of a frame that the key removes.

    With a real key, Playwright may wait for ever for that frame's answer.
    """
    event = 'new KeyboardEvent("keydown", { key, bubbles: true })'
    script = f"(node, key) => void setTimeout(() => node.dispatchEvent({event}), 500)"
    return lambda element, key: element.evaluate(script, key)


class Toy:
    """A contest in `folder`, to be minimised. Case k is "N K", and an output is its own score."""

    def __init__(self, folder):
        self.folder, self.store = folder, Store(folder / "results")
        self.minutes = itertools.count()
        for name, text in TOY_FILES.items():
            (folder / name).write_text(text)

    @staticmethod
    def case(seed):
        text = f"{10 + seed} {seed % 2}\n".encode()
        features = {"N": 10 + seed, "K": seed % 2}
        return Case(seed, features, (), f"{seed:04}.txt", content_key(text), zlib.compress(text))

    def outcome(self, seed, score, **more):
        """A score of None is a failure."""
        given = {"key": self.case(seed).key, "output": f"{score}\n".encode()} | more
        if score is None:
            return Outcome("WA", message="no good", **given)
        return Outcome("AC", score, 0.5, **given)

    def start(self, name, seeds, source=None):
        started = f"2030-01-01T00:{next(self.minutes):02}:00+00:00"
        info = RunInfo(record_of(TOY), started, len(seeds), ("./a.out",), time_limit=2)
        return self.store.create(name, info, list(map(self.case, seeds)), source or {})

    def run(self, name, scores, source=None, more=lambda seed: {}):
        """`scores` go by seed, in a dict or a list."""
        scores = scores if isinstance(scores, dict) else dict(enumerate(scores))
        with self.start(name, list(scores), source) as writer:
            for index, (seed, score) in enumerate(scores.items()):
                writer.add(index, self.outcome(seed, score, **more(seed)))


@pytest.fixture(scope="session")
def toy_in():
    return Toy


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path)


@pytest.fixture(scope="session")
def add_old_study():
    """Gives a results folder the study `old`, of 8 trials, as format 1 stored it."""

    def add(results):
        stored = Path(__file__).parents[2] / "tester/tuning/format-1/study"
        study = shutil.copytree(stored, results / "studies/old")
        with closing(sqlite3.connect(study / "study.db")) as database:
            database.executescript((study / "study.sql").read_text())

    return add


@pytest.fixture(scope="module")
def serve():
    """`serve(folder, *options)` starts a dashboard for the rest of the module: its address."""

    def start(folder, *options):
        words = [sys.executable, "-P", "-m", "ahc022", "serve", "--port", "0", *map(str, options)]
        server = subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, text=True)
        servers.enter_context(server)
        servers.callback(server.kill)
        return re.search(r"http://\S+", server.stdout.readline())[0]

    with ExitStack() as servers:
        yield start


@pytest.fixture(scope="session")
def web_visualizer():
    """A stand-in with the habits of the contests' pages, as `folder/web.html`."""

    def save(folder):
        shutil.copytree(Path(__file__).parent / "web_visualizer", folder, dirs_exist_ok=True)
        (folder / "pkg_bg.wasm").write_bytes(b"\0asm\1\0\0\0")  # the empty module
        return folder / "web.html"

    return save


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def ahc022(capsys):
    """Run a command here, and give what it printed."""

    def run(*words, status=0):
        assert main(list(map(str, words))) == status, capsys.readouterr().err
        return "".join(capsys.readouterr())

    return run


@pytest.fixture
def case():
    """A small case, saved as `in.txt`."""
    case = generate(1, 12, 60, 25)
    Path("in.txt").write_text(format_input(case))
    return case


@pytest.fixture(scope="session")
def output_of():
    """The text of a game. The answer is the truth, with its first `wrong` entries rotated."""

    def write(case, field, moves, wrong=0):
        answer = [*np.roll(case.truth[:wrong], 1), *case.truth[wrong:]]
        lines = [*field, *moves, "-1 -1 -1", *([int(exit)] for exit in answer)]
        return "".join(
            (line if isinstance(line, str) else " ".join(map(str, line))) + "\n" for line in lines
        )

    return write
