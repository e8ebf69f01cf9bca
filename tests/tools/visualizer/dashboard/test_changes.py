"""The dashboard in a browser, while runs come and go."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

SCORES = list(range(100, 160))
SOLVER = {
    "ahc022.toml": 'command = "sh solver.sh"\njobs = 1\n[problem]\ninputs = "in"\n'
    'scorer = "cat {out}"\nobjective = "max"\nmeasure = "total"\n',
    "solver.sh": "read n; echo Score = $((n * ${X:-1} + $(cat weights.txt)))",
    "weights.txt": "1",
} | {f"in/{seed:04}.txt": f"{100 + seed}\n" for seed in range(60)}


def rows(page):
    return page.locator("[data-cases] tbody tr")


def seeds(page):
    return rows(page).locator("td:first-child").all_inner_texts()


def menu(page, name):
    return page.locator(f"[name={name}] option:checked")


def wait_until_listed(page, name):
    """The page has taken in the news of this run."""
    expect(page.locator(f"#view [name=run] option[value={name}]")).to_have_count(1)
    page.wait_for_selector("body[data-ready]")


def scrolls(page):
    return page.evaluate("[scrollY, document.querySelector('[data-cases] .scroll').scrollTop]")


def focused(page):
    return page.evaluate("document.activeElement.closest('tr')?.cells[0].innerText")


@pytest.fixture
def solver():
    """A contest in the current folder, with a solver that really runs."""
    Path("in").mkdir()
    for name, text in SOLVER.items():
        Path(name).write_text(text)
    return Path.cwd()


@pytest.mark.parametrize("view", ["run", "seeds"])
def test_another_run_moves_nothing_under_an_open_case(visit, toy, serve, view):
    toy.run("first", [99] * 60)
    toy.run("second", SCORES)
    page = visit(f"{serve(toy.folder)}?view={view}", viewport={"width": 1280, "height": 600})
    rows(page).nth(40).locator("td").first.click()
    expect(page.locator("[data-part=place]")).to_have_text("41 of 60")
    before = scrolls(page), seeds(page)
    assert before[0][1] > 0
    with toy.start("third", range(60)) as writer:
        wait_until_listed(page, "third")
        assert (scrolls(page), seeds(page)) == before
        for seed in range(30):  # It sets new best scores, which changes the order of the worst.
            writer.add(seed, toy.outcome(seed, 1 + seed))
        expect(page.locator("#view [name=beside] option[value=third]")).to_have_count(1)
        page.wait_for_selector("body[data-ready]")
    assert (scrolls(page), seeds(page)) == before
    assert [menu(page, key).inner_text() for key in ("run", "beside")] == ["second", "first"]
    page.get_by_role("button", name="Next case").click()
    expect(page.locator("dialog h3")).to_have_text(f"Seed {before[1][41]}")


def test_the_menus_name_what_is_shown(visit, toy, serve):
    for name in "abc":
        toy.run(name, SCORES[:9])
    page = visit(f"{serve(toy.folder)}?view=seeds")
    toy.run("d", SCORES[:9])
    expect(menu(page, "run")).to_have_text("latest: d")  # An untouched page follows the latest.
    choices = ("run", "b", "b minus"), ("run", "c", "c minus"), ("beside", "a", "c minus a")
    for key, name, title in choices:
        page.locator(f"[name={key}]").select_option(name)
        expect(page.locator("h3", has_text=title).first).to_be_visible()
    toy.run("e", SCORES[:9])
    wait_until_listed(page, "e")
    assert [menu(page, key).inner_text() for key in ("run", "beside")] == ["c", "a"]


def test_the_focus_stays_in_a_playing_run_and_keys_move_it(visit, toy, serve):
    toy.run("old", [100] * 60)
    with toy.start("new", range(60)) as writer:
        for seed in range(20):
            writer.add(seed, toy.outcome(seed, SCORES[seed]))
        page = visit(f"{serve(toy.folder)}?view=seeds")
        rows(page).nth(2).focus()
        for seed in range(20, 40):
            writer.add(seed, toy.outcome(seed, SCORES[seed]))
        expect(page.get_by_role("link", name="+39", exact=True)).to_have_count(1)
        assert (focused(page), seeds(page)[2]) == ("17", "17")
        page.keyboard.press("ArrowDown")
        assert focused(page) == "16"
        page.keyboard.press("Tab")
        assert focused(page) is None
        page.keyboard.press("Shift+Tab")
        assert focused(page) == "16"
        page.keyboard.press("ArrowRight")
        page.keyboard.press("Enter")
        expect(page.frame_locator("iframe").locator("h2")).to_have_text(["new", "old"])
        page.get_by_role("button", name="Close").click()
        page.get_by_role("button", name="Sort again").click()
        assert seeds(page)[:2] == ["39", "38"]

        page.get_by_role("link", name="Scoreboard").click()
        page.get_by_role("button", name="Cases").click()
        page.get_by_role("row", name="new").focus()
        toy.run("newer", [1] * 30)
        expect(page.locator("tbody tr")).to_have_count(3)
        assert focused(page).split()[0] == "new"
        page.keyboard.press("Enter")
        expect(menu(page, "run")).to_have_text("new")


def test_stepping_past_a_partial_runs_last_case_shows_the_other_alone(visit, toy, serve):
    toy.run("whole", [100, 101, 102])
    toy.run("part", [150])
    page = visit(f"{serve(toy.folder)}?view=seeds")
    page.get_by_role("link", name="+50").click()
    case = page.frame_locator("dialog iframe")
    expect(case.locator("h2")).to_have_text(["part", "whole"])
    page.get_by_role("button", name="Next case").click()
    expect(case.locator("h2")).to_have_text(["whole"])
    expect(case.locator("[data-part=remark]")).to_have_text("Run part has not played this case.")
    page.get_by_role("button", name="Previous case").click()
    expect(case.locator("h2")).to_have_text(["part", "whole"])


def test_settings_that_are_written_later_are_used(visit, serve, toy_in, web_visualizer):
    page = visit(f"{serve(Path.cwd())}?view=run")
    toy = toy_in(Path.cwd())
    toy.run("first", [5])
    rows(page).first.click()
    picture = page.frame_locator("dialog iframe").frame_locator("iframe").locator("text")
    expect(picture).to_have_text("10 0 / 5")
    page.get_by_role("button", name="Close").click()

    web_visualizer(Path("web"))
    Path("ahc022.toml").write_text('visualizer = "web"\n' + Path("ahc022.toml").read_text())
    expect(page.locator("[name=show]")).to_have_count(1)
    rows(page).first.click()
    expect(page.frame_locator("dialog iframe").locator("#result")).to_have_text("Drawn: 10 0 / 5")


@pytest.mark.parametrize("query", ["run=gone", ""])
def test_a_removed_run_gives_way_to_the_latest(visit, toy, serve, query):
    toy.run("kept", [1, 2])
    toy.run("gone", [3, 4])
    page = visit(f"{serve(toy.folder)}?view=run&{query}")
    rows(page).first.click()
    expect(page.frame_locator("dialog iframe").locator("h2")).to_have_text("gone")
    toy.store.remove(["gone"])
    expect(page.locator("dialog")).to_be_hidden()
    note = page.get_by_role("status")
    for view in ("Seeds", "Scatter", "Source", "Cases"):
        page.get_by_role("link", name=view, exact=True).click()
        expect(page.locator("[aria-current]")).to_have_text(view)
        expect(note).to_contain_text("“gone” was not found, so the page shows the latest: kept.")
    expect(rows(page)).to_have_count(2)
    note.get_by_role("link").click()
    expect(note).to_have_count(0)


def test_a_removed_study_gives_way_to_the_latest(visit, toy, serve, add_old_study):
    add_old_study(toy.store.root)
    shutil.copytree("results/studies/old", "results/studies/gone")
    page = visit(f"{serve(toy.folder)}?view=study&study=gone")
    toy.store.remove([], ["gone"])
    expect(page.get_by_role("status")).to_contain_text("shows the latest: old")
    expect(page.locator("[data-key=Progress] .point").first).to_be_visible()


def test_source_names_every_change(visit, serve, solver, ahc022):
    ahc022("run", "--name", "a", "--seeds", 0, "--time-limit", 20, "--set", "X=1", "Y=2")
    page = visit(f"{serve(solver)}?view=source")
    Path("weights.txt").write_text("2")
    ahc022("run", "--name", "b", "--seeds", 0, "--time-limit", 30, "--set", "X=3", "Y=2")
    expect(page.locator("tr:has(.changed)")).to_have_text(
        [re.compile("Time limit.*20 s.*30 s", re.S), re.compile("Parameter X.*X=1.*X=3", re.S)]
    )
    expect(page.locator("[data-key='Other files that differ'] td")).to_have_text(["weights.txt"])


def test_a_race_and_a_sweep_end_with_their_verdicts(visit, serve, solver, ahc022):
    ahc022("run", "--name", "rival", "--set", "X=2")
    ahc022("run", "--name", "leader", "--set", "X=3")
    page = visit(serve(solver))
    ahc022("run", "--name", "loser", "--vs", "rival")
    expect(page.locator(".facts [data-key=Race]")).to_contain_text(re.compile("lost.*rival", re.S))
    assert page.get_by_text("loser against rival").count() == 1
    assert not page.locator("progress, .playing").count()

    ahc022("run", "--name", "s", "--sweep", "X=9,1")
    sweep = page.locator(".facts [data-key=Sweep]")
    expect(sweep).to_contain_text(re.compile("dropped.*s-1", re.S))
    expect(page.get_by_role("row", name="s-1").first.locator(".won")).to_have_count(1)
    assert not page.locator("progress, .playing").count()
