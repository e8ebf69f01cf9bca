"""The report's tables and the window of a case, in a browser."""

import json
import re
import shlex
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from ahc022.tester.core.case import Case
from ahc022.tester.core.game import Outcome
from ahc022.tester.problems.ahc022.problem import AHC022
from ahc022.tester.store.layout import RunInfo, record_of
from ahc022.visualizer.report.cards import Card, Section
from ahc022.visualizer.report.charts import axis, categories, figure, series
from ahc022.visualizer.report.page import report_page


def card(page, title):
    return page.locator(".card:visible", has=page.locator(f"h3:text-is('{title}')"))


def column(table, title):
    place = table.locator("th").all_inner_texts().index(title) + 1
    return table.locator(f"tbody td:nth-child({place})").all_inner_texts()


def sort(table, title, order):
    table.get_by_role("button", name=re.compile(f"^{title}")).click()
    table.locator(f"th[aria-sort={order}]", has_text=title).wait_for()


def overlaps(labels):
    """The pairs of these texts that are printed over each other."""
    read = "(all) => all.map((n) => ({...n.getBoundingClientRect().toJSON(), text: n.textContent}))"
    return [
        (a["text"], b["text"])
        for a, b in combinations(labels.evaluate_all(read), 2)
        if min(a["right"], b["right"]) > max(a["left"], b["left"])
        and min(a["bottom"], b["bottom"]) > max(a["top"], b["top"]) + 2
    ]


@pytest.fixture
def rated(ahc022, toy):
    """A report on two early runs out of twelve."""
    rng = np.random.default_rng(0)
    for k in range(12):
        toy.run(f"r{k}", (200 - 3 * k + rng.integers(8, size=12)).tolist())
    ahc022("report", "r2", "r5", "--games", 12)


def test_values_are_shown_whole_and_sort_as_numbers(ahc022, toy, visit):
    temps, mixed = [0.000117, 2.5e-9, "nan", -3, 1234567.25], [10, "skipped", -2.5, 0.25, -10]
    data = [{"data": {"temp": a, "mixed": b}} for a, b in zip(temps, mixed, strict=True)]
    toy.run("a", [30, None, 100, 9, 20], more=data.__getitem__)
    ahc022("report")
    table = card(visit("report.html"), "Cases")
    assert column(table, "status")[0] == "WA"
    sort(table, "temp", "ascending")
    assert column(table, "temp") == ["-3", "2.50000e-9", "0.000117", "1,234,567.25", "–"]
    sort(table, "mixed", "ascending")
    assert column(table, "mixed") == ["-10", "-2.5", "0.25", "10", "skipped"]
    sort(table, "score", "ascending")
    assert column(table, "score") == ["9", "20", "30", "100", "–"]
    sort(table, "score", "descending")
    assert column(table, "score") == ["100", "30", "20", "9", "–"]


def test_bands_are_those_of_list_whatever_the_runs_sizes(ahc022, toy, visit):
    toy.run("large", np.arange(100.0, 160).tolist())
    toy.run("small", np.arange(90.0, 130, 2).tolist())
    toy.run("smaller", np.arange(80.0, 125, 3).tolist())
    listed = {
        run["name"]: run["band_values"] for run in json.loads(ahc022("list", "--json"))["runs"]
    }
    ahc022("report", "small", "smaller")
    page = visit("report.html")
    read = "(n) => [n.layout.xaxis.ticktext, n._fullData.map((trace) => [...trace.y])]"
    labels, means = card(page, "Score by band").locator("[data-figure]").evaluate(read)
    assert labels == list(listed["small"]) and labels[-1].endswith("-69")
    for name, found in zip(("small", "smaller"), means, strict=True):
        assert found == [mean for mean in listed[name].values() if mean is not None]
    gaps, _ = card(page, "smaller minus small").locator("[data-figure]").evaluate(read)
    assert gaps == ["all", *labels[:3]]
    assert "Measure: total" in card(page, "Runs").inner_text()

    card(page, "Runs").locator("tbody tr").first.get_by_role("link").nth(1).click()
    card(page, "Cases").locator("[data-part=only]").wait_for()
    assert page.locator("[aria-selected=true]").inner_text() == "small"
    low, high = map(int, labels[0].split("-"))
    assert sorted(map(int, column(card(page, "Cases"), "N"))) == list(range(low, high + 1))
    page.wait_for_function("scrollY > 0")


def test_each_game_of_one_seed_has_its_own_page_and_command(ahc022, toy, visit, press_in):
    plan = [Case(7, {"L": 10, "N": N, "S": 1}, (10, N, 1)) for N in range(60, 64)]
    info = RunInfo(record_of(AHC022()), "2030-01-01T00:00:00+00:00", 4)
    with toy.store.create("a", info, plan, {}) as writer:
        for index in range(4):
            writer.add(index, Outcome("RE", message=f"game {index}", key=index))
    ahc022("report", "--games", 2)
    page = visit("report.html")
    card(page, "Cases").locator("tbody tr").first.click()
    for index in range(4):
        page.locator("dialog [data-part=place]", has_text=f"{index + 1} of 4").wait_for()
        shown = page.frame_locator("iframe") if index < 2 else page.locator("dialog")
        shown.locator(".fault", has_text=f"game {index}").wait_for()
        command = shlex.split(page.locator("dialog header code").inner_text())
        assert f"game {index}" in ahc022(*command[1:])
        if index < 3:
            page.get_by_role("button", name="Next case").click()
    assert "the next is --seed 7 --where N=61" in ahc022("vis", "--seed", 7)

    card(page, "Cases").locator("tbody tr").first.dispatch_event("click")
    press_in(page.frame_locator("iframe").locator("body[data-ready] h1"), "Escape")
    page.locator("dialog").wait_for(state="hidden")


def test_ratings_name_every_run_and_every_case(ahc022, toy, visit):
    rng, names = np.random.default_rng(0), [f"2030-01-01-1200{k:02}" for k in range(30)]
    for k, name in enumerate(names):
        toy.run(name, (200 - k + rng.integers(8, size=30)).tolist())
    ahc022("report", "--games", 1)
    page = visit("report.html")
    ticks = card(page, "Rating of each stored run").locator(".ytick text")
    assert sorted(ticks.all_text_contents()) == names
    boxes = ticks.evaluate_all("(all) => all.map((tick) => tick.getBoundingClientRect().toJSON())")
    boxes.sort(key=lambda box: box["top"])
    assert all(a["bottom"] <= b["top"] for a, b in pairwise(boxes))

    rated = {case["seed"]: case for case in json.loads(ahc022("rate", "--json"))["cases"]}
    table = card(page, "Rated cases")
    shown = dict(zip(column(table, "seed"), column(table, "difficulty"), strict=True))
    assert shown == {str(seed): f"{case['difficulty']:.0f}" for seed, case in rated.items()}
    chart = card(page, "Difficulty and discrimination of each case").locator("[data-figure]")
    assert overlaps(chart.locator("text")) == []
    named = " ".join(chart.evaluate("(n) => n.data.flatMap((trace) => trace.text)"))
    assert named.count("seed ") + sum(map(int, re.findall(r"and (\d+) more", named))) == 30
    whole = card(page, "Rating of each stored run").bounding_box()
    assert boxes[-1]["bottom"] <= whole["y"] + whole["height"]


def test_a_rated_case_opens_in_one_of_the_reports_runs(rated, visit):
    page = visit("report.html")
    table = card(page, "Rated cases")
    first, second = column(table, "seed")[:2]
    table.locator("tbody tr").first.click()
    expect(page.locator("dialog header code")).to_have_text(f"ahc022 vis --run r5 --seed {first}")
    expect(page.frame_locator("iframe").locator("h2")).to_have_text("r5")
    page.get_by_role("button", name="Next case").click()
    expect(page.locator("dialog h3")).to_have_text(f"Seed {second}")


def test_sorting_changes_one_table_and_its_caption(rated, visit):
    page = visit("report.html")
    table, before = card(page, "Rated cases"), column(card(page, "Cases"), "seed")
    sort(table, "seed", "ascending")
    page.reload()
    page.wait_for_selector("body[data-ready]")
    assert column(card(page, "Cases"), "seed") == before != column(table, "seed")
    assert "hardest" not in table.inner_text() and "Sorted by seed" in table.inner_text()
    assert "worst cases come first" in card(page, "Cases").inner_text()


@pytest.mark.parametrize("count", [2, 8])
def test_every_band_of_every_run_leads_to_its_worst_game(ahc022, toy, visit, count):
    names = [f"r{k}" for k in range(count)]
    for k, name in enumerate(names):
        toy.run(name, [100 + k * seed for seed in range(15)])
    ahc022("report", *names, "--games", 1)
    page = visit("report.html")
    bands = card(page, "Runs").get_by_role("row", name=name).locator("td:not(.text) a").all()
    assert len(bands) == 5
    for number, band in enumerate(bands):
        band.click()
        worst = card(page, "Cases").locator("tbody td").first
        expect(worst).to_have_text(str(seed := 3 * number + 2))
        worst.click()
        shown = page.frame_locator("iframe").locator("[data-part=score]")
        expect(shown).to_have_text(str(100 + k * seed))
        page.get_by_role("button", name="Close").click()


def test_a_dot_outside_the_chosen_band_opens_its_case(ahc022, toy, visit):
    toy.run("old", [100] * 20)
    toy.run("new", list(range(100, 120)))
    ahc022("report", "old", "new")
    page = visit("report.html")
    card(page, "Runs").get_by_role("row", name="new").get_by_role("link").nth(1).click()
    expect(card(page, "Cases").locator("[data-part=only]")).to_have_text("Only N 10 to 13")
    dots = card(page, "new minus old, case by case").locator(".point").all()
    dot = max(dots, key=lambda dot: dot.bounding_box()["x"])
    dot.scroll_into_view_if_needed()
    dot.hover(force=True)
    page.locator(".linked").wait_for()
    dot.click(force=True)
    expect(page.frame_locator("iframe").locator("[data-part=score]")).to_have_text("119")


def page_of(visit, figures, width=900):
    cards = [Card(str(k), figure=each) for k, each in enumerate(figures)]
    Path("page.html").write_text(report_page("", [Section("", cards)], {}, []))
    return visit("page.html", viewport={"width": width, "height": 900})


def test_a_tall_chart_is_shown_whole(visit):
    dots, names = series("", 0, [0, 18], [0, 18]), [f"P{k}" for k in range(19)]
    page = page_of(visit, [figure([dots], {}, categories("", names), height=490)])
    box, lowest = card(page, "0").bounding_box(), page.locator(".ytick").first.bounding_box()
    assert box["y"] + 400 < lowest["y"] < box["y"] + box["height"] - lowest["height"]


@pytest.mark.parametrize("width", [390, 900])
def test_labels_on_log_axes_do_not_overlap(visit, width):
    log = axis("x", type="log", minexponent=7)
    ranges = [[low, low * k] for low in (1.3e-4, 130) for k in (3, 12, 30, 100, 500, 5000, 1e6)]
    lines = [series("", 0, x, x, mode="lines") for x in ranges]
    page = page_of(visit, [figure([line], log, log) for line in lines], width)
    axes = page.locator(".xaxislayer-above, .yaxislayer-above").all()
    assert len(axes) == 2 * len(ranges)
    for labels in (each.locator("text") for each in axes):
        assert overlaps(labels) == [] and labels.count() > 1


def test_a_swipe_over_a_chart_scrolls_the_page(ahc022, toy, visit):
    toy.run("a", list(range(100, 120)))
    ahc022("report", "--games", 1)
    page = visit("report.html", viewport={"width": 390, "height": 800}, has_touch=True)
    chart = page.locator("[data-figure]").first
    box, read = chart.bounding_box(), "(n) => [n.layout.xaxis.range, n.layout.yaxis.range]"
    before, x, y = chart.evaluate(read), box["x"] + 200, box["y"] + 200
    touch = page.context.new_cdp_session(page)
    steps = [("touchStart", 0), *(("touchMove", k) for k in range(15, 150, 15))]
    for kind, moved in steps:
        points = [{"x": x + moved / 4, "y": y - moved}]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert chart.evaluate(read) == before
    page.wait_for_function("scrollY > 50")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
