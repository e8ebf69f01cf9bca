import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import norm

FIELD = 300 + 3 * np.arange(144).reshape(12, 12)
HOSTILE = "# </script><img src=x onerror=alert(1)> {{ 7 * 7 }}"
MOVES = [(7, 0, 0), HOSTILE, (5, -11, 6), *[(i % 60, i % 5, 0) for i in range(200)]]


def part(scope, name):
    return scope.locator(f"[data-part={name}]")


def number(locator):
    return float(re.search(r"-?[\d,.]+", locator.inner_text())[0].replace(",", ""))


def spot(page, row, column):
    box = part(page, "marks").bounding_box()
    return box["x"] + box["width"] * (column + 0.5) / 12, box["y"] + box["height"] * (
        row + 0.5
    ) / 12


def hover(page, row, column):
    page.mouse.move(*spot(page, row, column))
    return page.locator("#tip").inner_text().splitlines()


def pixels(page, name):
    read = "(c) => [c.height, [...c.getContext('2d').getImageData(0, 0, c.width, c.height).data]]"
    height, data = part(page, name).evaluate(read)
    return np.reshape(data, (height, -1, 4))


@pytest.fixture
def page(ahc022, case, output_of, visit):
    Path("out.txt").write_text(output_of(case, FIELD, MOVES, wrong=3))
    ahc022("vis", "in.txt", "out.txt")
    return visit("vis.html")


def test_the_numbers_are_the_judges(page, case):
    command = [sys.executable, "-P", "-m", "ahc022", "judge", "cat", "out.txt"]
    judged = subprocess.run(command, input=Path("in.txt").read_bytes(), capture_output=True)
    score, wrong, placement, measurement, count = map(int, re.findall(rb"= (\d+)", judged.stderr))
    costs = {n: number(page.locator(f"[data-cost={n}]")) for n in ("Placement", "Base", "Travel")}
    assert [number(part(page, n)) for n in ("score", "mistakes", "count")] == [score, wrong, count]
    assert costs == {"Placement": placement, "Base": 202_000, "Travel": measurement - 202_000}
    assert number(part(page, "spent")) == measurement

    page.get_by_role("button", name="Cost", exact=True).dblclick()
    rows = [row.split("\t") for row in page.locator("tbody tr").all_inner_texts()]
    spent = [int(row[5].replace(",", "")) for row in rows]
    assert spent == sorted(spent, reverse=True) and sum(spent) == measurement
    assert sorted(int(row[0]) for row in rows if "✕" in row[2]) == [0, 1, 2]
    page.locator("tbody tr").nth(3).click()
    assert number(part(page, "believer")) == int(rows[3][0])


def test_the_timeline_shows_each_reading_its_beliefs_and_comments(page, case):
    page.keyboard.press("Home")
    assert number(part(page, "left")) == pytest.approx(60 * np.log2(60), abs=0.1)
    assert part(page, "comments").inner_text() == ""

    page.keyboard.press("ArrowRight")
    warmth = FIELD[*np.transpose(case.layout.exits)]
    value = warmth[case.truth[7]] + case.noise[0]
    chances = norm.pdf(value - warmth, scale=25) / norm.pdf(value - warmth, scale=25).sum()
    assert [number(part(page, n)) for n in ("wormhole", "value", "cost")] == [7, value, 1000]
    shown = number(page.locator(".candidates .true b"))
    assert shown == pytest.approx(100 * chances[case.truth[7]], abs=0.7)
    assert page.locator(".comments .fresh").inner_text() == HOSTILE

    part(page, "forward").click()
    assert (part(page, "offset").inner_text(), number(part(page, "cost"))) == ("(-11, 6)", 2700)
    part(page, "slider").fill("150")
    assert number(part(page, "wormhole")) == 147 % 60
    part(page, "play").click()
    page.wait_for_selector("output:text('202 / 202')")
    page.wait_for_selector("button:text('Play')")


def test_a_click_on_the_uncertainty_chart_goes_to_that_cost(page):
    total, chart = number(part(page, "spent")), part(page, "curve")
    chart.scroll_into_view_if_needed()
    left, width, top = chart.evaluate(
        "(n) => ['x', 'width', 'y'].map((key) => n.getBoundingClientRect()[key])"
    )
    page.mouse.click(left + width / 2, top + 20)
    assert number(part(page, "spent")) == pytest.approx(total / 2, rel=0.03)
    dot = part(page, "dot").bounding_box()
    assert dot["x"] + dot["width"] / 2 == pytest.approx(left + width / 2, abs=6)


def test_a_path_goes_across_the_wrap(page, case):
    for name in ("exits", "beliefs", "wrong"):
        part(page, name).uncheck()
    part(page, "slider").fill("2")
    middles = """(c) => Array.from({length: 144}, (_, k) => c.getContext('2d').getImageData(
        (k % 12 + 0.5) * c.width / 12, (Math.floor(k / 12) + 0.5) * c.width / 12, 1, 1).data[3])"""
    drawn = np.flatnonzero(np.array(part(page, "marks").evaluate(middles)) > 200)
    y, x = case.layout.exits[case.truth[5]]
    path = [(y - k, x) for k in range(12)] + [(y - 11, x + k) for k in range(7)]
    assert set(drawn) == {y % 12 * 12 + x % 12 for y, x in path}


def test_the_map_is_scaled_explained_and_recentred(page):
    before = pixels(page, "heat")
    assert before[[0, -1], [0, -1], :3] == pytest.approx(
        np.array([[68, 1, 84], [253, 231, 37]]), abs=3
    )
    assert part(page, "ticks").locator("span").all_inner_texts()[::4] == ["300", "729"]
    cost = (2 * 36**2 + 2 * 3**2) // 2
    assert hover(page, 2, 3)[:3] == ["Cell (2, 3)", "Temperature 381", f"Placement cost {cost:,}"]

    page.mouse.down()
    page.mouse.move(*spot(page, 7, 1))
    page.mouse.up()
    assert (pixels(page, "heat") == np.roll(before, (5, -2), (0, 1))).all()
    assert hover(page, 0, 0)[0] == "Cell (7, 2)"
    part(page, "peak").click()
    assert hover(page, 6, 6)[0] == "Cell (11, 11)"
    part(page, "layer").select_option("placement")
    assert part(page, "ticks").locator("span").first.inner_text() == "1.31K"


def test_two_outputs_share_a_timeline_and_a_fault_is_named(ahc022, case, output_of, visit):
    Path("a").write_text(output_of(case, FIELD, MOVES))
    Path("<b>").write_text(output_of(case, np.zeros((12, 12), int), [*MOVES[:4], (60, 0, 0)]))
    ahc022("vis", "in.txt", "a", "<b>")
    page = visit("vis.html")
    left, right = page.locator(".game").all()
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    assert part(page, "name").all_inner_texts() == ["a", "<b>"]
    assert "line 17: the wormhole must be from 0 to 59" in part(right, "fault").inner_text()
    assert (number(part(right, "score")), number(part(right, "idle"))) == (0, 3)
    assert part(page, "reading").all_inner_texts() == ["Reading 202", "Reading 3"]
    assert part(page, "slider").locator("~ svg path").last.get_attribute("d").count("M") == 3
    page.keyboard.press("i")
    assert part(right, "nothing").is_visible() and not part(left, "nothing").is_visible()

    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_field_that_is_cut_off_is_drawn_as_far_as_it_goes(ahc022, case, output_of, visit):
    Path("out.txt").write_text("".join(output_of(case, FIELD, []).splitlines(True)[:5]))
    ahc022("vis", "in.txt", "out.txt")
    page = visit("vis.html")
    assert "ends before row 6" in part(page, "fault").inner_text()
    assert pixels(page, "heat")[:, 0, 3].tolist() == [255] * 5 + [0] * 7


def test_a_wrong_wormhole_s_readings_and_chance_are_in_view(page):
    page.set_viewport_size({"width": 1280, "height": 640})
    page.locator("tbody tr").nth(2).click()
    assert part(page, "chosen").inner_text() == "Wormhole 2, readings: 4"
    box = part(page, "chance").bounding_box()
    assert page.evaluate("scrollY") > 0 and 0 <= box["y"] < 200
    own = [5, 65, 125, 185]
    marks = pixels(page, "chance")[-3, :, 3] > 100
    starts = np.flatnonzero(np.diff(marks, prepend=False) & marks)
    assert starts / len(marks) * 202 == pytest.approx(own, abs=1.5)

    visited = []
    for key in "ppppnn":
        page.keyboard.press(key)
        visited.append(number(part(page, "reading")))
        assert part(page, "about").inner_text().endswith(page.locator(".true b").inner_text())
    assert visited == [*own[::-1], 65, 125]
    page.locator("[data-wormhole='1']").click()
    assert number(part(page, "believer")) == 1


def test_the_tooltip_and_the_order_follow_the_step(page, case):
    page.get_by_role("button", name="True exit now").dblclick()
    page.keyboard.press("Home")
    page.keyboard.press("ArrowRight")
    page.wait_for_function("document.querySelector('tbody td').textContent === '7'")
    page.evaluate("scrollTo(0, 0)")
    assert "wormhole 7:" in hover(page, *case.layout.exits[0])[-1]
    page.keyboard.press("ArrowRight")
    assert "wormhole 5:" in page.locator("#tip").inner_text()


def test_space_presses_the_button_that_has_the_focus(page):
    part(page, "back").focus()
    page.keyboard.press("Space")
    assert (number(part(page, "position")), part(page, "play").inner_text()) == (201, "Play")


@pytest.mark.parametrize("control", ["back", "exits"])
def test_space_plays_after_a_click_on_a_control(page, control):
    part(page, "slider").fill("5")
    part(page, "speed").select_option("2")
    part(page, control).click()
    checked = part(page, "exits").is_checked()
    page.keyboard.press("Space")
    assert part(page, "play").inner_text() == "Pause"
    assert part(page, "exits").is_checked() == checked


def test_two_games_stay_side_by_side_in_a_small_window(ahc022, page, visit):
    ahc022("vis", "in.txt", "out.txt", "out.txt")
    page = visit("vis.html", viewport={"width": 680, "height": 900})
    left, right = (each.bounding_box() for each in part(page, "marks").all())
    assert left["y"] == right["y"] and page.evaluate("document.documentElement.scrollWidth") == 680


@pytest.mark.parametrize(("end", "readings"), [("5 1 1\n", 2), ("5 1 1", 1), ("5 1", 1)])
def test_a_cut_off_output_shows_only_whole_lines(ahc022, case, output_of, visit, end, readings):
    start = output_of(case, FIELD, [(7, 0, 0)]).partition("-1 -1 -1")[0]
    Path("out.txt").write_text(start + end)
    ahc022("vis", "in.txt", "out.txt")
    page = visit("vis.html")
    assert number(part(page, "count")) == readings
    assert "line 14" in part(page, "fault").inner_text()
