"""Where runs are weak: their costs, time and failures, and maps over two features."""

from collections.abc import Sequence

import numpy as np

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.analysis.groups import buckets, by_value, groups, main_feature
from ahc022.tester.analysis.ladder import breaking_points
from ahc022.tester.views.text import percent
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
    """A map of the main feature against each other feature that varies."""
    feature, features = main_feature([games]), games.run.problem.features
    others = [name for name in features if name != feature and np.ptp(games[name]) > 0]
    return [_map(games, name, feature) for name in others[:MOST_MAPS]] if feature else []


def spending(games: CaseTable) -> list[Card]:
    """A chart of the run's costs, if the problem has any, and a chart of its time."""
    costs, feature = games.run.problem.costs, main_feature([games])
    cards = [_costs(games, costs.parts, feature)] if costs and feature else []
    return [*cards, _time(games, feature or "seed")]


def breaking(tables: Sequence[CaseTable]) -> list[Card]:
    """The chance of a clean game along the main feature. There is no card if all are clean."""
    if not (feature := main_feature(tables)) or all(games.clean.all() for games in tables):
        return []
    found, along = breaking_points(tables), FeatureAxis(tables[0], feature)
    traces, points = [], []
    for index, games in enumerate(tables):
        if feature not in games.run.problem.features:
            continue
        name, parts = games.run.name, groups(games, feature)
        hover = [text(f"{name}, {feature} {part.label}: {percent(part.clean)}") for part in parts]
        x, y = along.place([part.position for part in parts]), [part.clean for part in parts]
        traces.append(series(name, index, x, y, text=hover, marker=FAINT))
        values = np.linspace(games[feature].min(), games[feature].max(), 300)
        x, curve = along.place(values), found.chance(index, values)
        traces.append(series(name, index, x, curve, mode="lines", showlegend=False))
        point = found.points[index]
        crossing = f"50% at {feature} = {point:.4g}" if np.isfinite(point) else found.note(index)
        points.append(f"{name}: {crossing}.")
    note = " ".join([f"A clean game has {tables[0].run.problem.clean_words}.", *points])
    chance = axis("chance of a clean game", range=[-0.04, 1.04], tickformat=".0%")
    return [Card("Breaking point", note, figure(traces, along.layout, chance, 0.5))]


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
    chart = figure(traces, along.layout, axis("mean cost", type="log", tickformat="~s"))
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
    """A heat map over two features. Its grid is as fine as the number of cases allows.

    It shows relative scores, because a raw score says more about the case than about the run.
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
            text(f"{up} {row}, {across} {column}: {mean[y, x]:.3f}", f"cases: {count[y, x]:.0f}")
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
    note = f"Mean {games.measure_words}. Dark cells are weak. Click a cell to see its cases."
    return Card(f"Map over {up} × {across}", note, chart)
