"""The ratings of every stored run of a problem, of its cases, and where runs break."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ahc022.tester.analysis.advice import worth_studying
from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.analysis.groups import groups, main_feature
from ahc022.tester.analysis.ladder import Ladder, breaking_points
from ahc022.tester.analysis.run_index import ProblemRuns
from ahc022.tester.stats import Ints
from ahc022.tester.views.cases import label
from ahc022.tester.views.text import counted, fixed, percent
from ahc022.visualizer.palette import GREY
from ahc022.visualizer.report.cards import Card, CaseColumn, CaseList, Entry, case_links
from ahc022.visualizer.report.cases import label_columns
from ahc022.visualizer.report.charts import (
    FAINT,
    FeatureAxis,
    Spec,
    axis,
    categories,
    colour,
    error_bars,
    figure,
    series,
    text,
)

STUDIED = 10
ROW_PIXELS = 22
NAMED_IN_A_DOT = 8
MOST_COUNTED_DOTS = 60


def rating_cards(runs: ProblemRuns, tables: Sequence[CaseTable], studied: CaseTable) -> list[Card]:
    """`tables` are the runs to show in colour. `studied` is the one that gets advice."""
    ladder, feature = Ladder(runs), main_feature(tables)
    cards = [run_ratings(ladder, tables), *case_ratings(ladder)]
    return [*cards, *([breaking(tables, feature)] if feature else []), advice(ladder, studied)]


def run_ratings(ladder: Ladder, tables: Sequence[CaseTable]) -> Card:
    """A line for each run, so that every name has room."""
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
    marker = {
        "color": [colour(shown.get(runs[k], GREY)) for k in order],
        "size": [12 if runs[k] in shown else 7 for k in order],
        "opacity": 1,
    }
    trace = series("", GREY, rating, np.arange(len(order)), text=hover, error_x=bars, marker=marker)
    margin = 50 + np.ptp(rating) / 4  # a run of a few cases has an interval far too wide to fit
    x = {"range": [min(rating) - margin, max(rating) + margin], "side": "top", "zeroline": False}
    y = categories("", [runs[k].name for k in order]) | {"range": [len(order) - 0.5, -0.5]}
    cuts = (np.flatnonzero(np.diff(found.group[order])) + 0.5).tolist()
    height = max(320, 60 + ROW_PIXELS * len(order))
    chart = figure([trace], x, y, *cuts, height=height, margin={"t": 48, "b": 8})
    note = "Bradley–Terry on the Elo scale, with 95% intervals. The chosen runs are in colour."
    if cuts:
        note += " Runs parted by a dashed line share no cases, and cannot be compared."
    if unrated := len(runs) - len(order):
        note += f" Not rated, as no other run has their cases: {counted(unrated, 'run')}."
    return Card(title, note, chart)


def case_ratings(ladder: Ladder) -> list[Card]:
    """A chart, and a table of its figures."""
    title, difficulty = "Difficulty and discrimination of each case", ladder.difficulty
    notes = np.array([ladder.note(case) for case in range(len(difficulty))])
    rated = np.isfinite(difficulty)
    reasons = Counter(notes[~rated].tolist()).most_common()
    note = f"A run solves a case at a relative score of {ladder.threshold:.4g}. " + " ".join(
        f"No estimate for {counted(count, 'case')}: {reason}." for reason, count in reasons
    )
    if not rated.any():
        return [Card(title, note)]
    traces = [
        _dots(name, index, ladder, np.flatnonzero(rated & kind))
        for name, index, kind in (("shaky", GREY, notes != ""), ("sound", 0, notes == ""))
    ]
    # A nearly flat curve can put its 50% point anywhere.
    low, high = np.nanmin(ladder.ratings.rating), np.nanmax(ladder.ratings.rating)
    x = {
        "title": {"text": "difficulty: the rating with a 50% chance"},
        "autorangeoptions": {"clipmin": low - (high - low) / 4, "clipmax": high + (high - low) / 4},
    }
    note += " A number on a dot counts the cases that share it."
    chart = figure(traces, x, axis("discrimination", rangemode="tozero"))

    order = np.argsort(-difficulty)[: rated.sum()]
    examples = list(map(ladder.example, order))
    columns = [
        *label_columns(examples),
        CaseColumn("difficulty", difficulty[order], 0),
        CaseColumn("discrimination", ladder.discrimination[order], 2),
        CaseColumn("runs that solved it", ladder.solvers[order]),
        CaseColumn("runs that played it", ladder.players[order]),
        CaseColumn("note", notes[order], text=True),
    ]
    table = Card("Rated cases", "The hardest first.", cases=CaseList(examples, columns), wide=True)
    return [Card(title, note, chart), table]


def _dots(name: str, index: int, ladder: Ladder, cases: Ints) -> Spec:
    """With few runs, many cases have the very same figures. They make one dot, which names them."""
    places: dict[tuple[float, float], list[int]] = {}
    for case in cases.tolist():
        place = round(ladder.difficulty[case]), round(ladder.discrimination[case], 2)
        places.setdefault(place, []).append(case)
    hover = []
    for (x, y), members in places.items():
        lines = [f"difficulty {x}, discrimination {y:.2f}", ladder.note(members[0])]
        lines += [_label(*ladder.example(case)) for case in members[:NAMED_IN_A_DOT]]
        if (more := len(members) - NAMED_IN_A_DOT) > 0:
            lines.append(f"and {more:,} more, in the table below")
        hover.append(text(*lines))
    counts = np.array([len(members) for members in places.values()])
    crowded = len(places) > MOST_COUNTED_DOTS
    xs, ys = np.reshape(list(places), (-1, 2)).T
    dots = series(name, index, xs, ys, mode="markers+text", hovertext=hover, hoverinfo="text")
    sizes = 4 + np.sqrt(counts) if crowded else np.where(counts > 1, 14 + 6 * np.log10(counts), 7)
    dots["marker"] |= {"size": sizes, "opacity": 0.6, "line": {"width": 0}}
    dots["text"] = [str(count) if count > 1 and not crowded else "" for count in counts]
    return dots | {"textposition": "top center"}


def breaking(tables: Sequence[CaseTable], feature: str) -> Card:
    clean = tables[0].run.problem.clean_words
    if all(games.clean.all() for games in tables):
        return Card("Breaking point", f"There is none: every case has {clean}.")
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
    chance = axis(f"chance of {clean}", range=[-0.04, 1.04], tickformat=".0%")
    return Card("Breaking point", " ".join(points), figure(traces, along.layout, chance, 0.5))


def advice(ladder: Ladder, games: CaseTable) -> Card:
    ladder = ladder.at_level_of(games)
    found = worth_studying(ladder, games, STUDIED)
    links = case_links(found.games)
    rows: list[dict[str, str | Entry]] = [
        {
            "Case": Entry(_label(found.games, row), link=links[row]),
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
