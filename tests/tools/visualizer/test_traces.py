"""The curves of `[TRACE]` lines, in a browser."""

import pytest

from ahc022.tester.core.picture import Played
from ahc022.visualizer.line_charts import trace_charts

HOSTILE = "<img/src>"


@pytest.fixture
def traced(toy):
    def trace(first):
        def more(seed):
            score = [(seed + 1) * x for x in (first, 2, 1)]
            trace = {"t": [0, 1, 4], HOSTILE: score, "left": [seed, 1, 0]}
            return {"trace": trace, "data": {"h": 2**63 + seed}}

        return more

    toy.run("old", [5, 6, 7], more=trace(5))
    toy.run("new", [5, 6, 7], more=trace(3))
    toy.run("plain", [5, 6, 7])
    return toy


def test_a_case_has_each_curve_with_the_other_run_s_over_it(traced, ahc022, visit):
    ahc022("vis", "--run", "new", "old", "--seed", 0)
    charts = visit("vis.html").locator("[data-part=trace]")
    assert charts.locator("h3").all_inner_texts() == [HOSTILE, "left"]
    old, new = (each.bounding_box() for each in charts.first.locator("polyline").all())
    three = charts.first.locator("text[text-anchor=end]", has_text="3").bounding_box()
    assert new["y"] == pytest.approx(three["y"] + three["height"] / 2, abs=5)
    assert new["y"] - old["y"] == pytest.approx(100, abs=3)
    ahc022("vis", "--run", "plain", "--seed", 0)
    assert not visit("vis.html").locator("[data-part=trace]").count()


@pytest.mark.parametrize("served", [False, True])
def test_a_run_has_median_curves(traced, ahc022, visit, serve, served):
    if served:
        page = visit(f"{serve(traced.folder)}?view=run&run=new&beside=old")
    else:
        ahc022("report", "new", "plain", "old")
        page = visit("report.html")

    def drawn(name):
        chart = page.locator(".card", has_text=f"Curve of {name} by t").locator("[data-figure]")
        return chart.evaluate("node => node._fullData.map((line) => [line.name, ...line.y])")

    assert drawn(HOSTILE) == [["new", 3, 2, 1], ["old", 5, 2, 1]]
    assert drawn("left")[0] == ["new", 1, 1, 0]
    assert page.get_by_role("cell", name=f"{2**63 + 1:,}").count()


def test_the_built_in_problem_s_page_has_them_too(ahc022, visit):
    ahc022("run", "--seeds", 0, "--", "sh", "-c", "echo '[TRACE] t=1 bits=7' >&2", status=1)
    ahc022("vis")
    assert "ends at 7" in visit("vis.html").locator("[data-part=trace]").inner_text()


@pytest.mark.parametrize(
    "values", [[0, 0], [-1e308, 1e308], [1e308] * 2, [0, 5e-324], [1, 1 + 2e-16], [1e15, 1e15 + 99]]
)
def test_any_numbers_get_distinct_ticks_inside_the_chart(values):
    [chart] = trace_charts([Played("a", b"", trace={"t": values, "y": values})])
    assert 2 <= len(set(chart.y_ticks.values())) == len(chart.y_ticks) <= 6
    assert all(0 <= place <= 100 for place in chart.y_ticks) and "n" not in chart.strokes[0].points
