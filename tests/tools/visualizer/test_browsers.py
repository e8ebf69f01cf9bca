"""Each page, once, in Firefox and in WebKit. The other tests use Chromium."""

import os
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pytest

PATIENCE = 120
CSS = "css selector"


@contextmanager
def firefox(installed):
    from marionette_driver.marionette import Marionette

    program = Path(installed("firefox-esr", "firefox")).resolve()
    driver = Marionette(bin=str(program), port=0, headless=True, startup_timeout=PATIENCE)
    try:
        driver.start_session()
        driver.timeout.implicit = PATIENCE
        yield driver, driver.navigate, driver.switch_to_frame
    finally:
        driver.cleanup()


@contextmanager
def webkit(installed):
    from selenium.webdriver import WebKitGTK, WebKitGTKOptions, WebKitGTKService

    program, words = installed("WebKitWebDriver"), [installed("Xvfb"), "-displayfd", "1"]
    with ExitStack() as stack:
        screen = stack.enter_context(subprocess.Popen(words, stdout=subprocess.PIPE, text=True))
        stack.callback(screen.terminate)
        env = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
        service = WebKitGTKService(program, env=env)
        driver = stack.enter_context(WebKitGTK(WebKitGTKOptions(), service))
        driver.implicitly_wait(PATIENCE)
        yield driver, driver.get, driver.switch_to.frame


@pytest.mark.parametrize("engine", [firefox, webkit])
def test_every_page(engine, installed, ahc022, case, output_of, toy_in, serve, web_visualizer):
    Path("out.txt").write_text(output_of(case, np.eye(12, dtype=int), [(0, 1, 1)], wrong=3))
    ahc022("vis", "in.txt", "out.txt")
    (folder := Path("toy").absolute()).mkdir()
    toy = toy_in(folder)
    for k in range(6):  # Ratings need eight runs.
        toy.run(f"early-{k}", [200 + k] * 4)
    toy.run("old", [100, 101, 102, 103], {"main.cpp": b"old\n"})
    toy.run("new", [99, 99, 150, 99], {"main.cpp": b"new\n"})
    ahc022("report", "old", "new", "--config", folder / "ahc022.toml")
    address = serve(folder, "--visualizer", web_visualizer(folder / "web"))

    with engine(installed) as (driver, go, enter):

        def find(selector):
            return driver.find_element(CSS, selector)

        def shows(selector, words):
            deadline = time.monotonic() + PATIENCE
            while words not in find(selector).get_property("textContent"):
                assert time.monotonic() < deadline, selector

        def open_first_case(frames):
            find("body[data-ready] [data-figure] .point")
            cell = "[data-cases] td:nth-child(2)"
            driver.execute_script(
                f"document.querySelector('{cell}').scrollIntoView({{block: 'center'}})"
            )
            find(cell).click()
            for _ in range(frames):
                enter(find("iframe"))

        go(Path("vis.html").absolute().as_uri())
        shows("body[data-ready] [data-part=mistakes]", "3")
        go(Path("report.html").absolute().as_uri())
        open_first_case(frames=2)
        shows("svg text", "12 0 / 150")
        go(address)
        find("body[data-ready] [data-figure] .point")
        for view, selector in (("source", ".diff .added"), ("ratings", ".ytick"), ("run", ".hm")):
            find(f"nav a[href*={view}]").click()
            find(f"main[data-key={view}] {selector}")
        open_first_case(frames=1)
        shows("#result", "Drawn: 12 0 / 150")
        go(f"{address}?view=seeds&show=picture")
        open_first_case(frames=2)
        shows("svg text", "12 0 / 150")
