"""Where one run is weak: its costs, its time, and maps over two features."""

from collections.abc import Sequence

import numpy as np

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.analysis.groups import buckets, by_value, main_feature
from ahc022.tester.core.numbers import json_number
from ahc022.visualizer.palette import WRONG
from ahc022.visualizer.report.cards import Card, case_links, only_link, range_of
from ahc022.visualizer.report.charts import (
    FAINT,
    FeatureAxis,
    axis,
    categories,
    figure,
    series,
    text,
)

CASES_IN_A_CELL = 4
MOST_MAPS = 4


def maps(games: CaseTable) -> list[Card]:
    """The main feature against each other that varies."""
    feature, features = main_feature([games]), games.run.problem.features
    others = [name for name in features if name != feature and np.ptp(games[name]) > 0]
    return [_map(games, name, feature) for name in others[:MOST_MAPS]] if feature else []


def spending(games: CaseTable) -> list[Card]:
    """Its costs, if the problem has any, and its time."""
    costs, feature = games.run.problem.costs, main_feature([games])
    cards = [_costs(games, costs.parts, feature)] if costs and feature else []
    return [*cards, _time(games, feature or "seed")]


def _costs(games: CaseTable, parts: Sequence[str], feature: str) -> Card:
    title, games = f"{' against '.join(parts).capitalize()} cost", games.take(games.ok)
    if not len(games):
        return Card(title, "Every case failed.")
    along, found, traces = FeatureAxis(games, feature), buckets([games], feature), []
    means = {
        name: np.bincount(found.bucket, games[name]) / np.bincount(found.bucket) for name in parts
    }
    total = np.maximum(sum(means.values()), 1)
    for index, (name, mean) in enumerate(means.items()):
        hover = [
            f"{feature} {label}: {name} {cost:,.0f}, {share:.0%} of the whole"
            for label, cost, share in zip(found.labels, mean, mean / total, strict=True)
        ]
        x = along.place(found.position)
        traces.append(series(name, index, x, mean, mode="lines+markers", text=hover))
    chart = figure(traces, along.layout, axis("mean cost", type="log", dtick="D2", tickformat="~s"))
    return Card(title, "Means over the accepted cases, on a log scale.", chart)


def _time(games: CaseTable, feature: str) -> Card:
    along, traces, info = FeatureAxis(games, feature), [], games.run.info
    limit = info.time_limit and info.limits.in_real_time().seconds
    kinds = ("accepted", games.ok, FAINT), ("failed", ~games.ok, {"color": WRONG, "symbol": "x"})
    for name, which, marker in kinds:
        part = games.take(which)
        cases = zip(part["seed"], part["status"], part["seconds"], strict=True)
        hover = [f"seed {seed}: {status} in {seconds:.3f} s" for seed, status, seconds in cases]
        about = {"text": hover, "customdata": case_links(part), "marker": marker}
        x = along.place(part[feature])
        traces.append(series(name, 0, x, part["seconds"], legendgroup=name, **about))
    slowest = games["seconds"].max()
    note = f"The slowest took {slowest:.2f} s. "
    note += f"The dashed line is the limit, {limit:g} s." if limit else "There was no limit."
    top = 1.08 * max(slowest, limit or 0, 0.001)
    chart = figure(traces, along.layout, axis("seconds", range=[-0.02 * top, top]), limit)
    return Card("Time against the limit", note, chart)


def _map(games: CaseTable, up: str, across: str) -> Card:
    """The grid is as fine as the number of cases allows.

    A raw score says more of the case than of the run, so a map shows the relative score instead.
    """
    games = games if games.measure == "rank" else games.under("relative")
    cells = len(games) / CASES_IN_A_CELL
    tall = int(np.clip(np.sqrt(cells / 1.5), 2, 8))
    wide = int(np.clip(cells / tall, 2, 10))
    rows, columns = by_value(up, games[up], tall, tall), by_value(across, games[across], wide, wide)
    count, total = np.zeros((2, len(rows.labels), len(columns.labels)))
    np.add.at(count, (rows.bucket, columns.bucket), 1)
    np.add.at(total, (rows.bucket, columns.bucket), games.values)
    mean = total / np.where(count, count, np.nan)
    hover = [
        [
            text(f"{up} {row}, {across} {column}: {mean[y, x]:.3f} over {json_number(count[y, x])}")
            for x, column in enumerate(columns.labels)
        ]
        for y, row in enumerate(rows.labels)
    ]
    ys, xs = (
        [range_of(cuts.name, games[cuts.name][members]) for members in cuts.members()]
        for cuts in (rows, columns)
    )
    decimals = 3 if np.nanmax(mean) - np.nanmin(mean) < 0.2 else 2
    trace = {
        "type": "heatmap",
        "z": mean,
        "text": hover,
        "customdata": [[only_link(y, x) for x in xs] for y in ys],
        "hoverinfo": "text",
        "hoverongaps": False,
        "texttemplate": f"%{{z:.{decimals}f}}" if len(columns.labels) <= 8 else "",
        "colorscale": "Viridis",
        "colorbar": {"thickness": 10, "outlinewidth": 0},
        "xgap": 2,
        "ygap": 2,
    }
    chart = figure([trace], categories(across, columns.labels), categories(up, rows.labels))
    note = f"Mean {games.measure_words}. Dark is weak. Click a cell to see its cases."
    return Card(f"Map over {up} × {across}", note, chart)
