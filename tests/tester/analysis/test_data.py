"""The means of `[DATA]` values, and the curves in traces."""

import numpy as np
import pytest

from ahc022.tester.analysis.traces import Curve, curves_of, median_curve


def test_show_gives_means_and_compare_their_change_on_shared_cases(results):
    def data(steps, shift):
        return lambda k: {"data": {"steps": steps * (k + 1), "shift": shift, "c": 2, "mode": "x"}}

    results.add_tours("a", [5] * 3, notes=data(100, -1))
    results.add_tours("b", [5] * 9, notes=lambda k: data(190, 0.5)(k) if k else {})
    assert results.json("show", "a")["summary"]["data"] == {"steps": 200, "shift": -1, "c": 2}
    assert "steps 2 475 380 570" in results.words("show", "b", "--where", "seed<3")
    changes = results.json("compare")["data"]
    assert changes["steps"] == {"a": 250, "b": 475, "ratio": 1.9, "cases": 2}
    assert changes["shift"]["ratio"] is None and "mode" not in changes
    said = results.words("compare")
    assert "steps ×1.9, from 250 to 475" in said and "shift, from -1 to" in said
    assert "c stays at 2" in said


@pytest.mark.parametrize("large", [2**53, 2**64 - 4, -(2**62)])
def test_large_integers_stay_exact(results, large):
    values = [large + 3, large + 1, large + 2]
    results.add_tours("a", [5] * 3, notes=lambda k: {"data": {"h": values[k]}})
    assert results.json("show")["summary"]["data"] == {"h": large + 2}
    assert [case["seed"] for case in results.json("show", "--sort", "h")["cases"]] == [1, 2, 0]
    assert len(results.json("show", "--where", f"h={large + 1}")["cases"]) == 1
    assert f"{large + 1:,}" in results.text("show") and str(large + 1) in results.text(
        "show", "--csv"
    )
    results.add_tours("gaps", [5] * 3, notes=lambda k: {"data": {"h": values[k]} if k else {}})
    assert f"{large + 1:,}" in results.text("show", "--cases")


def test_each_name_goes_against_the_first_of_its_lines():
    _ = None
    trace = {"t": [1, 2, _, _, _], "a": [5, 6, _, _, _], "i": [_, _, 3, 4, _], "b": [_, _, 7, 8, _]}
    curves = curves_of(trace | {"alone": [_, _, _, _, 9]})
    assert {axes: np.array(curve).tolist() for axes, curve in curves.items()} == {
        ("t", "a"): [[1, 2], [5, 6]],
        ("i", "b"): [[3, 4], [7, 8]],
        ("point", "alone"): [[1], [9]],
    }


def test_the_median_curve_is_the_shape_that_the_games_share():
    rng, curves = np.random.default_rng(0), []
    for size in [0, *rng.lognormal(5, 3, 40)]:
        x = np.append(np.sort(rng.random(300)), 1)
        curves.append(Curve(x, size * (2 - x ** rng.choice([1, 2, 2, 2, 3]))))
    x, y = median_curve(curves, against_last=True)
    assert x[0] < 0.02 and x[-1] == 1 and y == pytest.approx(2 - x**2, abs=1e-3)
