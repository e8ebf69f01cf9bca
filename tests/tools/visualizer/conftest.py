import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from ahc022.cli import main
from ahc022.tester.problems.ahc022.generator import generate
from ahc022.tester.problems.ahc022.inputs import format_input

PATIENCE_MS = 120_000


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    found = next(filter(None, map(shutil.which, names)), None)
    if not found:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def visit(browser):
    """Open a file. The test fails on any console error, dialog or request for another file."""
    complaints = []
    context = browser.new_context(viewport={"width": 1280, "height": 900})
    context.set_default_timeout(PATIENCE_MS)

    def open_page(path):
        address, page = Path(path).resolve().as_uri(), context.new_page()
        page.on("console", lambda line: line.type == "error" and complaints.append(line.text))
        page.on("pageerror", complaints.append)
        page.on("dialog", lambda dialog: complaints.append(dialog) or dialog.dismiss())
        page.on("request", lambda request: request.url != address and complaints.append(request))
        page.goto(address)
        page.wait_for_selector("body[data-ready]")
        return page

    yield open_page
    context.close()
    assert not complaints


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
