"""Pieces of Plotly figures, as plain dicts: Plotly's own classes take long to check large ones."""

import html
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.stats import Floats
from ahc022.visualizer.palette import SERIES

Spec = dict[str, Any]
FAINT = {"size": 5, "opacity": 0.6}  # for dots that come in crowds


def text(*lines: str) -> str:
    """The user's text, which Plotly would otherwise read as HTML. Empty lines are left out."""
    return "<br>".join(html.escape(line, quote=False) for line in lines if line)


def colour(index: int, opacity: float = 1) -> str:
    red, green, blue = bytes.fromhex(SERIES[index % len(SERIES)][1:])
    return f"rgba({red},{green},{blue},{opacity})"


def axis(title: str, **more: Any) -> Spec:
    return {"title": {"text": text(title)}, "zeroline": False} | more


class FeatureAxis:
    """A feature along x, spaced as the problem's bands ask."""

    def __init__(self, games: CaseTable, feature: str) -> None:
        self.layout, self.power = axis(feature), 1.0
        if (bands := games.run.problem.bands) and bands.feature == feature and bands.ticks:
            self.power = bands.power
            self.layout |= {"tickvals": self.place(bands.ticks), "ticktext": list(bands.ticks)}

    def place(self, values: ArrayLike) -> Floats:
        return np.asarray(values, float) ** self.power


def categories(title: str, labels: Sequence[str]) -> Spec:
    """An axis with the labels at 0, 1, 2 and so on."""
    ticks = {"tickvals": list(range(len(labels))), "ticktext": list(map(text, labels))}
    return axis(title, range=[-0.5, len(labels) - 0.5], showgrid=False) | ticks


def series(name: str, index: int, x: ArrayLike, y: ArrayLike, **more: Any) -> Spec:
    """A scatter trace in the colour of series `index`: dots, unless a `mode` is given.

    `text` is what a hover shows, and `customdata` the links. `marker` adds to the usual one.
    """
    marker = {"color": colour(index), "size": 7} | more.pop("marker", {})
    return {
        "type": "scatter",
        "name": text(name),
        "legendgroup": str(index),
        "x": x,
        "y": y,
        "mode": "markers",
        "marker": marker,
        "line": {"color": colour(index), "width": 2},
        "hoverinfo": "text" if "text" in more else "skip",
    } | more


def error_bars(mean: ArrayLike, low: ArrayLike, high: ArrayLike, tint: str) -> Spec:
    """The bars of intervals. An interval with an infinite end gets none."""
    above, below = np.subtract(high, mean), np.subtract(mean, low)
    return {"array": above, "arrayminus": below, "color": tint, "thickness": 1.5, "width": 0}


def estimates(name: str, index: int, x: ArrayLike, found: Sequence[Any], **more: Any) -> Spec:
    """A series of means with their intervals. Each of `found` starts with mean, low and high."""
    mean, low, high = np.array([interval[:3] for interval in found]).T
    bars = error_bars(mean, low, high, colour(index, 0.6))
    return series(name, index, x, mean, error_y=bars, **more)


def figure(traces: Sequence[Spec], x: Spec, y: Spec, *levels: float | None, **layout: Any) -> Spec:
    """A chart with the axes `x` and `y`. A dashed line goes across at each level."""
    line = {"type": "line", "xref": "paper", "x0": 0, "x1": 1}
    shapes = [line | {"y0": level, "y1": level} for level in levels if level is not None]
    axes = {"xaxis": _with_room(x, traces, "x"), "yaxis": _with_room(y, traces, "y")}
    return {"data": list(traces), "layout": axes | {"shapes": shapes} | layout}


def _with_room(along: Spec, traces: Sequence[Spec], key: str) -> Spec:
    """A log axis gets few ticks. Plotly would label every digit, and the labels would overlap."""
    if along.get("type") != "log":
        return along
    values = [value for trace in traces for value in trace[key] if value > 0] or [1]
    decades = math.log10(max(values) / min(values))
    return along | ({"dtick": math.ceil(decades / 5)} if decades > 2 else {"nticks": 3})
