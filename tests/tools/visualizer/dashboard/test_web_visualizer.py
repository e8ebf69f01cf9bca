from playwright.sync_api import expect


def test_a_page_that_makes_its_fields_later_gets_the_case(visit, toy, serve, web_visualizer):
    toy.run("old", [100, 101])
    saved = web_visualizer(toy.folder / "web")
    saved.write_text('<!DOCTYPE html><script type="module" src="/app.js"></script>')
    page = visit(serve(toy.folder, "--visualizer", saved) + "?view=run")
    page.locator("[data-cases] tbody td:first-child", has_text="1").click()
    expect(page.frame_locator("dialog iframe").locator("p")).to_have_text(
        "11 1 / 101", timeout=60_000
    )
