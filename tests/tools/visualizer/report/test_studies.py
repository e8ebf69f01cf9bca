import json
import os
import re
from html import unescape
from pathlib import Path

import optuna
import pytest

FOLDER = Path("results/studies/old")


@pytest.fixture(autouse=True)
def study(folder, add_old_study):
    add_old_study(Path("results"))
    os.utime(FOLDER / "verdict.json", (2**32, 2**32))


def change_verdict(band=None, **keys):
    verdict = json.loads((FOLDER / "verdict.json").read_text())
    verdict["bands"][0] |= band or {}
    (FOLDER / "verdict.json").write_text(json.dumps(verdict | keys))
    os.utime(FOLDER / "verdict.json", (2**32, 2**32))


def words():
    return unescape(re.search("<main>.*?</main>", Path("report.html").read_text(), re.S)[0])


def test_every_value_the_failures_and_the_file_are_in_view(ahc022, visit):
    winner = {f"A_LONG_NAME_{k}": 0.123456789 * k for k in range(9)} | {"MODE": "<b>" + "x" * 90}
    change_verdict({"winner": winner, "best": winner, "failures": {"baseline": 0, "winner": 5}})
    ahc022("report", "old")
    page = visit("report.html", viewport={"width": 700, "height": 900})
    cells = page.locator("[data-key=Values] td")
    assert cells.all_inner_texts() == [str(each) for pair in winner.items() for each in pair]
    assert cells.evaluate_all("(all) => all.every((td) => td.scrollWidth <= td.clientWidth)")
    assert "failed 5 fresh cases" in page.locator(".fault").inner_text()
    assert f"--params {FOLDER}/params.toml" in page.locator(".command").inner_text()

    search = optuna.load_study(study_name="all cases", storage=f"sqlite:///{FOLDER}/study.db")
    baseline, *tried = (trial for trial in search.trials if trial.values)
    read = "(n) => [[...n._fullData[0].x], [...n._fullData[0].y]]"
    x, y = page.locator("[data-key='Effect of X'] [data-figure]").evaluate(read)
    assert x == [trial.params["X"] for trial in tried]
    assert y == pytest.approx([trial.value - baseline.value for trial in tried])


def test_a_verdict_says_which_trials_it_covers(ahc022):
    ahc022("report", "old")
    assert "It covers all 8 trials" in words() and "out of date" not in words()

    search = optuna.load_study(study_name="all cases", storage=f"sqlite:///{FOLDER}/study.db")
    between = sum(trial.datetime_complete.timestamp() for trial in search.trials[4:6]) / 2
    os.utime(FOLDER / "verdict.json", (between, between))
    ahc022("report", "old")
    assert "out of date: it covers the first 5 of 8 trials" in words()

    change_verdict(covers=3)
    ahc022("report", "old")
    assert "out of date: it covers the first 3 of 8 trials" in words()

    (FOLDER / "verdict.json").write_text("{")
    ahc022("report", "old")
    assert "No verdict yet, after 8 trials" in words() and "verdict.json is damaged" in words()
