"""The ratings of every stored run of a problem, of its cases, and where runs break."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ahc022.tester.analysis.advice import worth_studying
from ahc022.tester.analysis.breaking import breaking_points
from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.analysis.groups import groups
from ahc022.tester.analysis.ladder import Ladder
from ahc022.tester.views.cases import label
from ahc022.tester.views.text import counted, fixed, percent
from ahc022.visualizer.palette import GREY
from ahc022.visualizer.report.charts import (
    Axis,
    categories,
    colour,
    error_bars,
    figure,
    series,
    text,
)
from ahc022.visualizer.report.page import Card

MOST_NAMES = 24
STUDIED = 10


def run_ratings(ladder: Ladder, tables: Sequence[CaseTable]) -> Card:
    title, runs, found = "Rating of each stored run", ladder.problem_runs.runs, ladder.ratings
    order = [k for k in np.lexsort((-found.rating, found.group)) if np.isfinite(found.rating[k])]
    if not order:
        return Card(title, "Ratings need two runs that share a case.")
    shown = {games.run: index for index, games in enumerate(tables)}
    rating, low, high = (values[order] for values in found[:3])
    hover = [
        text(f"{runs[k].name}: {found.rating[k]:.0f}, from {fixed(a, 0)} to {fixed(b, 0)}")
        for k, a, b in zip(order, low, high, strict=True)
    ]
    bars = error_bars(rating, low, high, colour(GREY, 0.7))
    trace = series("", GREY, np.arange(len(order)), rating, "markers", text=hover, error_y=bars)
    ours = [
        series("", shown[runs[k]], [x], [rating[x]], "markers")
        for x, k in enumerate(order)
        if runs[k] in shown
    ]
    for dot in ours:
        dot["marker"]["size"] = 12
    named = len(order) <= MOST_NAMES
    axis = categories("", [runs[k].name if named or runs[k] in shown else "" for k in order])
    del axis["range"]
    margin = 50 + np.ptp(rating) / 4  # a run of a few cases has an interval far too wide to fit
    chart = figure(
        [trace, *ours], axis, "rating", range=[min(rating) - margin, max(rating) + margin]
    )
    chart["layout"]["showlegend"] = False
    note = "Bradley–Terry on the Elo scale, with 95% intervals. This report’s runs are in colour."
    if cuts := (np.flatnonzero(np.diff(found.group[order])) + 0.5).tolist():
        line = {"type": "line", "yref": "paper", "y0": 0, "y1": 1}
        chart["layout"]["shapes"] = [line | {"x0": x, "x1": x} for x in cuts]
        note += " Runs parted by a dashed line share no cases, and cannot be compared."
    if unrated := len(runs) - len(order):
        note += f" Not rated, as no other run has their cases: {counted(unrated, 'run')}."
    return Card(title, note, chart)


def case_ratings(ladder: Ladder) -> Card:
    title, difficulty = "Difficulty and discrimination of each case", ladder.difficulty
    notes = np.array([ladder.note(case) for case in range(len(difficulty))])
    rated = np.isfinite(difficulty)
    reasons = Counter(notes[~rated].tolist()).most_common()
    note = f"A run solves a case at a relative score of {ladder.threshold:.4g}. " + " ".join(
        f"No estimate for {counted(count, 'case')}: {reason}." for reason, count in reasons
    )
    if not rated.any():
        return Card(title, note)
    traces = []
    for name, index, kind in (("shaky", GREY, notes != ""), ("sound", 0, notes == "")):
        cases = np.flatnonzero(rated & kind).tolist()
        hover = [text(f"{_label(*ladder.example(case))} {notes[case]}") for case in cases]
        y = ladder.discrimination[cases]
        traces.append(series(name, index, difficulty[cases], y, "markers", text=hover))
        traces[-1]["marker"] |= {"size": 5, "opacity": 0.6}
    # A nearly flat curve can put its 50% point anywhere.
    low, high = np.nanmin(ladder.ratings.rating), np.nanmax(ladder.ratings.rating)
    axis = {
        "title": {"text": "difficulty: the rating with a 50% chance"},
        "range": [low - (high - low) / 4, high + (high - low) / 4],
    }
    return Card(title, note, figure(traces, axis, "discrimination", rangemode="tozero"))


def breaking(tables: Sequence[CaseTable], feature: str) -> Card:
    found, axis = breaking_points(tables), Axis(tables[0], feature)
    traces, points = [], []
    for index, games in enumerate(tables):
        if feature not in games.run.problem.features:
            continue
        name, parts = games.run.name, groups(games, feature)
        hover = [text(f"{name}, {feature} {part.label}: {percent(part.clean)}") for part in parts]
        x, y = axis.place([part.position for part in parts]), [part.clean for part in parts]
        traces.append(series(name, index, x, y, "markers", text=hover))
        traces[-1]["marker"] |= {"size": 5, "opacity": 0.6}
        values = np.linspace(games[feature].min(), games[feature].max(), 300)
        curve = found.chance(index, values)
        traces.append(series(name, index, axis.place(values), curve, "lines", showlegend=False))
        point = found.points[index]
        crossing = f"50% at {feature} = {point:.4g}" if np.isfinite(point) else found.note(index)
        points.append(f"{name}: {crossing}.")
    clean = tables[0].run.problem.clean_words
    chart = figure(
        traces, axis.layout, f"chance of {clean}", 0.5, range=[-0.04, 1.04], tickformat=".0%"
    )
    return Card("Breaking point", " ".join(points), chart)


def advice(ladder: Ladder, games: CaseTable) -> Card:
    ladder = ladder.at_level_of(games)
    found = worth_studying(ladder, games, STUDIED)
    rows = [
        {
            "Case": _label(found.games, row),
            "Relative score": fixed(found.games.relative[row]),
            "Chance to solve": percent(found.chance[row]),
            "Difficulty": fixed(ladder.difficulty[case], 0),
            "Note": ladder.note(case),
        }
        for row, case in enumerate(found.case)
    ]
    note = (
        f"The cases where it has about an even chance to reach {ladder.threshold:.4g}, its median."
    )
    note += "" if rows else " The stored runs show none."
    return Card(f"Worth studying for {games.run.name}", note, rows=rows, text=("Case", "Note"))


def _label(games: CaseTable, row: int) -> str:
    return ", ".join(f"{name} {value}" for name, value in label(games, row).items())
