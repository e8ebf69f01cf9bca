import base64
import json
import re
import zlib
from html import unescape
from pathlib import Path

import numpy as np
import plotly.graph_objects as go
import pytest
from scipy import stats

from ahc022.tester.core.case import Case, content_key
from ahc022.tester.core.game import Outcome
from ahc022.tester.core.problem import Problem
from ahc022.tester.problems.ahc022.estimate import contest_best
from ahc022.tester.problems.ahc022.generator import input_of
from ahc022.tester.problems.ahc022.problem import AHC022
from ahc022.tester.problems.ahc022.protocol import replay
from ahc022.tester.store.folder import Store
from ahc022.tester.store.layout import RunInfo, record_of

HOSTILE = "<img src=x onerror=alert(1)><b>&amp;"
PLAN = [
    Case(seed, {"L": 10 + seed % 7, "N": 60 + seed % 5, "S": S}, (10 + seed % 7, 60 + seed % 5, S))
    for seed, S in enumerate([1, 100, 900] * 8)
]
BEST = np.array([contest_best(*instance.fixed) for instance in PLAN])
OTHER = Problem("other")
OURS = AHC022()
METRICS = {"wrong": 0, "placement": 1000, "measurement": 3000, "count": 1}


def store(name, outcomes, problem=OURS, plan=PLAN, first_key=0):
    started = f"2030-01-01T00:00:{len(Store(Path('results')).names()):02}+00:00"
    info = RunInfo(record_of(problem), started, len(plan), comment=HOSTILE, time_limit=4)
    with Store(Path("results")).create(name, info, plan, {}) as writer:
        for index, outcome in enumerate(outcomes):
            writer.add(index, outcome._replace(key=first_key + index))


def from_text(text):
    return Case(
        0, {}, file="0.txt", key=content_key(text.encode()), packed=zlib.compress(text.encode())
    )


def scoring(relative):
    return [Outcome("AC", score, 0.5, metrics=METRICS) for score in relative * BEST]


def figures():
    """The report's figures by title, each checked against Plotly's schema."""
    page, found = Path("report.html").read_text("utf-8"), {}
    for title, name in re.findall(r'<h3>([^<]*)</h3>(?:(?!<h3>).)*?figure="(\w+)"', page, re.S):
        packed = re.search(f'id="blob-{name}">([^<]*)', page)[1]
        found[unescape(title)] = json.loads(zlib.decompress(base64.b64decode(packed)))
        go.Figure(found[unescape(title)])
    return found


def test_the_charts_hold_the_right_numbers(ahc022):
    old, new = np.random.default_rng(0).uniform(0.5, 0.6, (2, 24)) + np.array([[0], [0.2]])
    store("old", scoring(old))
    store("new", scoring(new))
    ahc022("report", "old", "latest", "--games", 1)
    charts = figures()

    means, by_S = charts["Relative score by S"]["data"][0], old.reshape(8, 3)
    assert means["y"] == pytest.approx(by_S.mean(axis=0))
    assert means["error_y"]["array"] == pytest.approx(stats.t.ppf(0.975, 7) * stats.sem(by_S))
    gap, (low, high) = (
        charts["new minus old"]["data"][0],
        stats.ttest_rel(new, old).confidence_interval(),
    )
    assert (gap["y"][0], gap["error_y"]["array"][0]) == pytest.approx(
        ((high + low) / 2, (high - low) / 2)
    )
    costs = charts["Placement against measurement cost"]["data"]
    assert [trace["y"] for trace in costs] == [[1000] * 3, [3000] * 3]
    assert charts["Time against the limit"]["layout"]["shapes"][0]["y0"] == 4
    lowest = charts["Map over L × S"]["layout"]["yaxis"]["ticktext"][0]
    inside = [i.features["S"] == 900 and i.features["L"] <= int(lowest[-2:]) for i in PLAN]
    assert charts["Map over L × S"]["data"][0]["z"][0][2] == pytest.approx(new[inside].mean())
    assert "Map over N × S" in charts
    assert "Rating of each stored run" not in charts
    assert ahc022("rate").strip() in Path("report.html").read_text("utf-8")


def test_ratings_come_from_every_stored_run(ahc022):
    rng = np.random.default_rng(0)
    for k in range(12):
        outcomes = scoring(0.5 + 0.02 * k + rng.normal(0, 0.04, 24))
        for index in [1, 2, 5, 8, 11, 14, 17, 3]:
            outcomes[index] = outcomes[index]._replace(metrics=METRICS | {"wrong": 2})
        store(f"r{k}", outcomes)
    ahc022("report", "r6", "--games", 1)
    charts, rated = figures(), json.loads(ahc022("rate", "--json"))
    ratings = sorted((run["rating"] for run in rated["runs"]), reverse=True)
    assert charts["Rating of each stored run"]["data"][0]["x"] == pytest.approx(ratings, abs=0.1)
    assert (
        sum(len(t["x"]) for t in charts["Difficulty and discrimination of each case"]["data"]) > 15
    )
    ahc022("report", "best", "--games", 1)
    studied = re.findall(r">seed (\d+), L", Path("report.html").read_text("utf-8"))
    recommended = json.loads(ahc022("recommend", "best", "--json"))["study"]
    assert list(map(int, studied)) == [case["seed"] for case in recommended] != []
    seen, curve = charts["Breaking point"]["data"]
    assert seen["y"] == [7 / 8, 7 / 8, 2 / 8] and curve["y"][0] > 0.8 > 0.6 > curve["y"][-1]


def test_runs_with_little_in_them(ahc022):
    store("one", scoring(1)[:1])
    store("failed", [Outcome("RE", message="exit code 1")] * 3, first_key=100)
    store("empty", [])
    store("other", [Outcome("AC", 5)], OTHER, [from_text("5 cities")])
    ahc022("report", "one", "failed")
    page = Path("report.html").read_text("utf-8")
    assert all(words in page for words in ("no case in common", "Every case failed", "1 of 24"))
    assert "Relative score by S" in figures()
    assert "no finished case" in ahc022("report", "empty", status=2)
    assert "different problems" in ahc022("report", "one", "other", status=2)
    assert "did you mean one" in ahc022("report", "onee", status=2)
    assert "other: Score = 5" in ahc022("vis", "--run", "other", "--seed", 0)
    assert "has not played" in ahc022("vis", "--run", "one", "failed", "--seed", 0, status=2)


def test_a_game_is_drawn_whichever_tester_judged_it(ahc022, case, output_of):
    output = output_of(case, np.eye(12, dtype=int), [(0, 1, 1)]).encode()
    score = replay(case, output).referee.result().score
    plan = [from_text(Path("in.txt").read_text())]
    store("hosted", [Outcome("AC", score, output=output)], Problem("x"), plan)
    assert f"hosted: Score = {score}" in ahc022("vis", "--seed", 0)
    assert 'id="blob-beliefs-0"' in Path("vis.html").read_text("utf-8")


def test_vis_alone_draws_the_latest_worst_game(ahc022):
    store("old", scoring(np.arange(1, 25)))
    store("new", scoring(1 + abs(np.arange(24) - 7)))
    assert ahc022("vis").startswith("Seed 7\nnew: ")


def test_the_worst_games_open_with_a_click(ahc022, output_of, visit):
    case, outcomes = input_of(PLAN[4]), scoring(1)
    output = output_of(case, np.eye(14, dtype=int), [(0, 1, 1)], wrong=40).encode()
    score = replay(case, output).referee.result().score
    outcomes[4] = Outcome("AC", score, metrics=METRICS, output=output, data={HOSTILE: HOSTILE})
    outcomes[9] = Outcome("TLE", message=HOSTILE, stderr=HOSTILE.encode())
    store("old", scoring(0.5))
    store(HOSTILE, outcomes)
    assert f"Score = {score}" in ahc022("vis", "--run", "latest", "old", "--seed", 4)
    ahc022("report", "old", HOSTILE, "--games", 2)
    page = visit("report.html")
    assert page.locator(".legendtext").nth(1).text_content() == HOSTILE
    assert page.locator("img, b").count() == 0

    rows, game = page.locator("[data-cases]:visible tbody tr"), page.frame_locator("iframe")
    rows.nth(0).click()
    assert game.locator("[data-part=stderr]").inner_text() == HOSTILE
    assert f"TLE: {HOSTILE}" in game.locator("[data-part=fault]").inner_text()
    page.get_by_role("button", name="Close").click()
    rows.nth(1).click()
    game.locator("body[data-ready] [data-part=mistakes]:text('40')").wait_for()
    assert game.locator("[data-part=score]").inner_text() == f"{score:,}"
    page.get_by_role("button", name="Close").click()

    page.get_by_role("tab", name="old").click()
    page.get_by_role("button", name="seed").dblclick()
    rows.first.click()
    assert page.locator("dialog[open] header code").inner_text() == "ahc022 vis --run old --seed 23"


def test_another_contest_and_its_study(ahc022, visit):
    Path("solver.awk").write_text('{ print "Score = " $1 + (ENVIRON["X"] - 8) ^ 2 + 1 }')
    Path("ahc022.toml").write_text(
        'command = "awk -f solver.awk"\njobs = 1\n[problem]\ninputs = "in"\nscorer = "cat {out}"\n'
        'objective = "minimize"\nfeatures = ["size", "kind"]\n'
    )
    Path("in").mkdir()
    for size in range(8):
        Path("in", f"{size}.txt").write_text(f"{size} {size % 2}\n")
    for x in (5, 8):
        ahc022("run", "--name", f"x{x}", "--set", f"X={x}")
    space = ["--param", "X=0:10.0", "IDLE=<b>a,b"]
    ahc022("tune", *space, "--name", "x8", "--trials", 24, "--cases", 2, "--replay", 2)
    ahc022("report", "x8", "x5", "study:x8", "--games", 1)
    page = visit("report.html")

    def data(title):
        card = page.locator(".card:visible", has=page.locator(f"h3:text-is('{title}')"))
        read = "(n) => n._fullData.map((t) => ({x: [...t.x], y: [...t.y]}))"
        return card.locator("[data-figure]").evaluate(read)

    assert data("Relative score by size")[1]["y"] == pytest.approx(
        [(k + 1) / (k + 10) for k in range(8)]
    )
    assert page.locator("[data-key=Importance] .ytick").all_text_contents()[-1] == "X"
    effect, _ = data("Effect of X")
    assert effect["x"][np.argmax(effect["y"])] == pytest.approx(8, abs=1)
    assert len(data("Progress")[0]["y"]) > 20
    assert page.locator(".xtick", has_text="<b>a").count() == 1
    page.locator("[data-cases]:visible tbody tr").first.click()
    logs = page.frame_locator("iframe").locator("pre")
    assert (logs.nth(1).inner_text(), logs.nth(2).inner_text()) == ("Score = 10\n", "0 0\n")
