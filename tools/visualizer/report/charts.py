"""Pieces of Plotly figures, as plain dicts: Plotly's own classes take long to check large ones."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.stats import Floats
from ahc022.tester.stats.paired import Interval
from ahc022.visualizer.palette import SERIES

Spec = dict[str, Any]


def text(words: str) -> str:
    """The user's text, which Plotly would otherwise read as HTML."""
    return html.escape(words, quote=False)


def colour(index: int, opacity: float = 1) -> str:
    red, green, blue = bytes.fromhex(SERIES[index % len(SERIES)][1:])
    return f"rgba({red},{green},{blue},{opacity})"


class Axis:
    """A feature along x, spaced as the problem's bands ask."""

    def __init__(self, games: CaseTable, feature: str) -> None:
        self.layout: Spec = {"title": {"text": text(feature)}, "zeroline": False}
        self.power = 1.0
        if (bands := games.run.problem.bands) and bands.feature == feature and bands.ticks:
            self.power = bands.power
            self.layout |= {"tickvals": self.place(bands.ticks), "ticktext": list(bands.ticks)}

    def place(self, values: ArrayLike) -> Floats:
        return np.asarray(values, float) ** self.power


def categories(title: str, labels: Sequence[str]) -> Spec:
    """An axis with the labels at 0, 1, 2 and so on."""
    return {
        "title": {"text": text(title)},
        "tickvals": list(range(len(labels))),
        "ticktext": list(map(text, labels)),
        "range": [-0.5, len(labels) - 0.5],
        "showgrid": False,
        "zeroline": False,
    }


def series(name: str, index: int, x: ArrayLike, y: ArrayLike, mode: str, **more: Any) -> Spec:
    """A scatter trace in the colour of series `index`. `text`, if given, is what a hover shows."""
    return {
        "type": "scatter",
        "name": text(name),
        "legendgroup": str(index),
        "x": x,
        "y": y,
        "mode": mode,
        "marker": {"color": colour(index), "size": 7},
        "line": {"color": colour(index), "width": 2},
        "hoverinfo": "text" if "text" in more else "skip",
    } | more


def error_bars(mean: ArrayLike, low: ArrayLike, high: ArrayLike, tint: str) -> Spec:
    """An infinite end gives no bar."""
    above, below = np.subtract(high, mean), np.subtract(mean, low)
    return {"array": above, "arrayminus": below, "color": tint, "thickness": 1.5, "width": 0}


def estimates(
    name: str,
    index: int,
    x: ArrayLike,
    found: Sequence[Interval],
    hover: Sequence[str],
    fade: float,
) -> Spec:
    """Means with their intervals."""
    mean, low, high = np.array([interval[:3] for interval in found]).reshape(-1, 3).T
    bars = error_bars(mean, low, high, colour(index, fade))
    return series(name, index, x, mean, "markers", error_y=bars, text=list(map(text, hover)))


def figure(
    traces: Sequence[Spec], x: Spec, y_title: str, level: float | None = None, **y: Any
) -> Spec:
    """`level` draws a dashed line across. Other keywords go to the y axis."""
    line = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": level, "y1": level}
    layout = {
        "xaxis": x,
        "yaxis": {"title": {"text": text(y_title)}, "zeroline": False} | y,
        "shapes": [] if level is None else [line],
    }
    return {"data": list(traces), "layout": layout}
