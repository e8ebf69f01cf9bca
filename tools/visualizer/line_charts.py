"""Small line charts for a case's page, drawn by web/line_charts.html. Plotly would add 5 MB."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ahc022.tester.analysis.traces import curves_of
from ahc022.tester.core.picture import Played
from ahc022.tester.stats import Floats
from ahc022.tester.views.text import amount
from ahc022.visualizer.palette import SERIES

MOST_STEPS = 5  # between an axis's ticks

Ends = tuple[float, float]


class Stroke(NamedTuple):
    """One game's curve. `points` are for SVG, in per cent of the chart from its top left."""

    name: str
    colour: str
    points: str
    last: str


class LineChart(NamedTuple):
    """The ticks give the text for each place, in per cent from the left or from the top."""

    x_name: str
    y_name: str
    x_ticks: dict[float, str]
    y_ticks: dict[float, str]
    strokes: list[Stroke]


def trace_charts(games: Sequence[Played]) -> list[LineChart]:
    """A chart for each name in the games' `[TRACE]` lines."""
    curves, charts = [curves_of(game.trace) for game in games], []
    for axes in dict.fromkeys(axes for each in curves for axes in each):
        drawn = {(k, games[k].name): each[axes] for k, each in enumerate(curves) if axes in each}
        xs, ys = (_ends(np.concatenate(values)) for values in zip(*drawn.values(), strict=True))
        charts.append(line_chart(axes, drawn, xs, ys))
    return charts


def line_chart(
    axes: tuple[str, str], curves: Mapping[tuple[int, str], Sequence[Any]], xs: Ends, ys: Ends
) -> LineChart:
    """`curves` has the x and y values of each game, by its number and name."""
    strokes = []
    for (number, name), (x, y) in curves.items():
        places = np.transpose([np.interp(x, xs, (0, 100)), np.interp(y, ys, (100, 0))])
        # The first point comes twice, so that a curve of one point shows as a dot.
        points = " ".join(f"{x:.2f},{y:.2f}" for x, y in [places[0], *places])
        strokes.append(Stroke(name, SERIES[number], points, amount(y[-1]).full))
    y_ticks = {100 - place: text for place, text in _ticks(*ys).items()}
    return LineChart(*axes, _ticks(*xs), y_ticks, strokes)


def _ends(values: Floats) -> Ends:
    """The ends of an axis. A constant value gets some room on both sides."""
    low, high = np.clip([values.min(), values.max()], -1e300, 1e300).tolist()
    room = 0 if high - low > 1e-14 * abs(high) + 1e-300 else abs(high) / 10 + 1
    return low - room, high + room


def _ticks(low: float, high: float) -> dict[float, str]:
    """Round numbers, with just enough digits to tell them apart."""
    power = math.floor(math.log10((high - low) / MOST_STEPS))
    steps = (size * 10.0**power for size in (1, 2, 5, 10))
    step = next(step for step in steps if step * MOST_STEPS >= (high - low) * 0.999)
    values = [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]
    digits = math.floor(math.log10(max(abs(low), abs(high)))) - power + 1
    form = f",.{max(digits, 12)}g"
    return {round(100 * (x - low) / (high - low), 2): format(x, form) for x in values}
