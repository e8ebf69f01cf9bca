"""The dashboard in a browser."""

import re
from pathlib import Path
from urllib.parse import urlencode

import optuna
import pytest
from playwright.sync_api import expect

from ahc022.visualizer.dashboard.views import VIEWS

HOSTILE = "<img src=x onerror=alert(1)>&b=#"
LOSSES = {3: 50, 20: 30, 9: 10}


@pytest.fixture(scope="module")
def address(tmp_path_factory, toy_in, serve, web_visualizer):
    toy = toy_in(tmp_path_factory.mktemp("toy"))
    toy.run(HOSTILE, [None if seed == 3 else 500 for seed in range(24)])
    toy.run("old", [100 + seed for seed in range(24)])
    toy.run("new", [100 + seed + LOSSES.get(seed, -1) for seed in range(24)])
    return serve(toy.folder, "--visualizer", web_visualizer(toy.folder / "web"))


def seeds(page):
    return page.locator("[data-cases] tbody td:first-child")


def picture(page, place=0):
    return page.frame_locator("dialog iframe").frame_locator("iframe").nth(place).locator("text")


def click_point(page, title, x, y):
    chart = page.locator(".card", has_text=title).locator("[data-figure].js-plotly-plot")
    chart.scroll_into_view_if_needed()
    pixel = "({_fullLayout: {xaxis: a, yaxis: b}}, [x, y]) => "
    pixel += "({x: a._offset + a.l2p(x), y: b._offset + b.l2p(y)})"
    position = chart.evaluate(pixel, [x, y])
    chart.hover(position=position)
    expect(chart).to_contain_class("linked")
    chart.click(position=position)


def test_regressions_open_and_step_and_the_address_holds_it_all(visit, address, press_in):
    page = visit(f"{address}?show=picture")
    page.get_by_role("link", name="Seeds").click()
    expect(seeds(page)).to_contain_text(["3", "20", "9"])
    first = page.locator("[data-cases] tbody tr").first.locator("td")
    assert first.all_inner_texts() == ["3", "13", "1", "+50", "153", "103", "WA", "103"]
    expect(page.locator("td.best").first).to_have_text("103")

    page.get_by_role("link", name="+50").click()
    expect(picture(page)).to_have_text("13 1 / 153")
    expect(picture(page, 1)).to_have_text("13 1 / 103")
    press_in(picture(page), "j")  # The keys work from inside a picture too.
    expect(page.locator("dialog h3")).to_have_text("Seed 20")
    expect(picture(page, 1)).to_have_text("30 0 / 120")
    page.locator("dialog [name=with]").select_option(HOSTILE)
    expect(picture(page, 1)).to_have_text("30 0 / 500")
    page.reload()
    expect(picture(page, 1)).to_have_text("30 0 / 500")
    press_in(picture(page), "ArrowLeft")
    expect(page.locator("dialog h3")).to_have_text("Seed 3")
    expect(picture(page)).to_have_text("13 1 / 153")
    press_in(picture(page), "Escape")
    expect(page.locator("dialog")).to_be_hidden()
    page.go_back()
    expect(picture(page)).to_have_text("13 1 / 153")
    page.evaluate("history.go(-3)")
    expect(page.locator("[aria-current]")).to_have_text("Scoreboard")
    expect(page.locator("dialog")).to_be_hidden()


@pytest.mark.parametrize(("name", "text"), [("Input", "13 1"), ("Output", "153")])
def test_the_input_and_the_output_open(visit, address, name, text):
    page = visit(f"{address}?view=seeds&show=picture")
    seeds(page).first.click()
    with page.expect_popup() as opened:
        page.get_by_role("link", name=name).click()
    expect(opened.value.locator("body")).to_have_text(text)


@pytest.mark.parametrize("size", [(720, 900), (1280, 720)])
def test_two_pictures_are_both_in_view(visit, address, size):
    window = dict(zip(("width", "height"), size, strict=True))
    page = visit(f"{address}?view=seeds&show=picture", viewport=window)
    page.get_by_role("link", name="+50").click()
    expect(picture(page, 1)).to_have_text("13 1 / 103")
    for frame in page.frame_locator("dialog iframe").locator("iframe").all():
        box = frame.bounding_box()
        assert box["x"] + box["width"] <= size[0] and box["y"] + box["height"] <= size[1]


def test_a_failure_is_not_shown_as_a_change_of_score(visit, address):
    page = visit(f"{address}?{urlencode({'view': 'seeds', 'run': HOSTILE, 'beside': 'old'})}")
    assert page.locator("[data-cases] td").nth(3).inner_text() == "now fails"
    penalty = "A failed case counts as a score of 1,000."
    assert page.locator(".card:has([data-figure])", has_text=penalty).count() == 2


def test_ratings_wait_for_enough_runs(visit, toy, serve):
    for k in range(7):
        toy.run(f"r{k}", [100 + k] * 4)
    page = visit(serve(toy.folder))
    tab = page.get_by_role("link", name="Ratings")
    assert not tab.count() and page.get_by_text("Ratings need more runs").is_visible()
    toy.run("r7", [107] * 4)
    tab.click()
    expect(page.locator("[data-key='Rating of each stored run'] .ytick")).to_have_count(8)


def test_no_page_has_backticks_or_words_of_ahc022(visit, toy, serve, ahc022):
    page = visit(address := serve(toy.folder))
    expect(page.locator("main code")).to_have_text("ahc022 run")
    for k in range(8):
        toy.run(f"r{k}", [None, *range(100 + k, 120 + k)])
    ahc022("report", "r0", "r1")
    pages = [*(f"{address}?view={view}" for view in VIEWS), "report.html"]
    for text in (visit(each).locator("body").inner_text() for each in pages):
        assert not re.search(r"`|\b(L|S|AHC022|wrong answers?|contest best|cost|readings)\b", text)


def test_a_band_or_a_cell_narrows_the_table(visit, address):
    page = visit(address)
    page.get_by_role("button", name="Failed").dblclick()
    expect(page.locator("tbody a").first).to_have_text(HOSTILE)
    page.get_by_role("row", name="old").get_by_role("link", name="102", exact=True).click()
    expect(page.locator("[data-part=only]")).to_have_text("Only N 10 to 14")
    assert sorted(seeds(page).all_inner_texts()) == list("01234")
    assert page.locator("#view [name=run]").input_value() == "old"

    page.wait_for_selector("body[data-ready]")
    click_point(page, "Map over K × N", 0, 1)
    page.get_by_role("button", name="seed").click()
    expect(seeds(page)).to_have_text(["1", "3", "5", "7"])
    page.reload()
    expect(seeds(page)).to_have_text(["1", "3", "5", "7"])
    page.wait_for_selector("body[data-ready]")
    click_point(page, "Score by band", 4 - 0.125, 121)
    expect(seeds(page)).to_have_text(["19", "20", "21", "22", "23"])
    page.get_by_role("link", name="Show all cases").click()
    expect(seeds(page)).to_have_count(24)


def test_a_case_opens_in_the_saved_web_visualizer(visit, address):
    page = visit(f"{address}?view=seeds")
    page.get_by_role("link", name="+50").click()
    new, old = (page.frame_locator("dialog iframe").nth(k) for k in (0, 1))
    expect(new.locator("#result")).to_have_text("Drawn: 13 1 / 153")
    expect(old.locator("#result")).to_have_text("Drawn: 13 1 / 103")
    assert new.locator("#seed").input_value() == "3"
    assert page.locator("figcaption").all_inner_texts() == ["new", "old"]
    origin, *known = new.locator("body").evaluate("() => [origin, document.URL, document.referrer]")
    assert origin == "null" and not any(address.split("/")[3] in text for text in known)
    new.locator("#seed").click()  # From now on the page is the user's.
    new.locator("#seed").press("ArrowUp")
    expect(new.locator("#result")).to_contain_text("Drawn: generated")


def test_a_run_and_a_study_are_followed_as_they_go(visit, toy, serve, add_old_study):
    toy.run("old", [100] * 40)
    page = visit(serve(toy.folder))
    with toy.start("new", range(40)) as writer:
        for seed in range(30):
            writer.add(seed, toy.outcome(seed, 90 + seed))
        expect(page.get_by_role("row", name="new")).to_contain_text("30 of 40")
        expect(page.locator(".tag.playing")).to_have_count(1)
        page.get_by_role("link", name="Cases").click()
        page.get_by_role("button", name="seed").click()
        seeds(page).nth(29).click()
        expect(picture(page)).to_have_text("39 1 / 119")
        picture(page).evaluate("(text) => text.append('!')")
        scroll = page.locator("[data-cases] .scroll")
        scrolled = scroll.evaluate("(node) => node.scrollTop")
        for seed in range(30, 40):
            writer.add(seed, toy.outcome(seed, 90))
    expect(page.locator("[data-part=place]")).to_have_text("30 of 40")
    assert picture(page).text_content() == "39 1 / 119!"
    assert scroll.evaluate("(node) => node.scrollTop") == scrolled > 0
    expect(page.locator("progress")).to_have_count(0)

    page.get_by_role("button", name="Close").click()
    page.get_by_role("link", name="Studies").click()
    expect(page.locator("main")).to_contain_text("No studies yet")
    add_old_study(Path("elsewhere"))
    Path("elsewhere/studies/old/verdict.json").unlink()
    Path("elsewhere/studies").rename("results/studies")
    dots = page.locator("[data-key=Progress] .scatterlayer .point")
    expect(dots).to_have_count(7)
    search = optuna.load_study(study_name=None, storage="sqlite:///results/studies/old/study.db")
    search.add_trial(search.trials[1])
    expect(dots).to_have_count(8)
    expect(page.locator(".verdict")).to_contain_text("No verdict yet, after 9 trials")


def test_a_scatter_of_any_two_columns_that_vary(visit, serve, toy):
    settings = toy.folder / "ahc022.toml"
    settings.write_text(settings.read_text() + '[features]\nE = { command = "sh e.sh" }\nZ = "0"\n')
    (toy.folder / "e.sh").write_text("read n k; echo $((n * n))")
    toy.run("old", [None, 50, 50, 50])
    toy.run("new", [10, 20, 30, 40], more=lambda seed: {"data": {"<b>steps": 7 * seed, "a": "x"}})
    page = visit(f"{serve(toy.folder)}?view=scatter&x=E&y=score")
    options = page.locator("[name=x] option").all_inner_texts()
    assert options == ["seed", "N", "K", "E", "score", "<b>steps"]
    expect(page.locator(".point")).to_have_count(7)
    page.locator("[name=y]").select_option("<b>steps")
    expect(page.get_by_text("for lack of a value: 4 cases of old")).to_be_visible()
    (toy.folder / "e.sh").write_text("read n k; echo $((-n))")
    page.wait_for_function("document.querySelector('[data-figure]')?._fullData?.[0].x[2] === -12")
    click_point(page, "steps against E", -12, 14)
    expect(picture(page)).to_have_text("12 0 / 30")
