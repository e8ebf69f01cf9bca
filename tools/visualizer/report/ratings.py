"""The ratings of a problem's stored runs and of its cases."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ahc022.tester.analysis.advice import worth_studying
from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.analysis.ladder import Ladder
from ahc022.tester.analysis.run_index import ProblemRuns
from ahc022.tester.stats import Ints
from ahc022.tester.views.cases import label
from ahc022.tester.views.ratings import too_few_runs
from ahc022.tester.views.text import counted, fixed, percent
from ahc022.visualizer.palette import GREY
from ahc022.visualizer.report.cards import Card, CaseColumn, CaseList, Entry, case_links
from ahc022.visualizer.report.cases import label_columns
from ahc022.visualizer.report.charts import (
    FAINT,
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


def rating_cards(runs: ProblemRuns, tables: Sequence[CaseTable], studied: CaseTable) -> list[Card]:
    """`tables` are the runs on the page. `studied` is the one of them that gets advice."""
    if reason := too_few_runs(runs):
        return [Card("Ratings", reason)]
    ladder = Ladder(runs)
    cases = case_ratings(ladder, [*tables, studied])
    return [run_ratings(ladder, tables), *cases, advice(ladder, studied)]


def run_ratings(ladder: Ladder, tables: Sequence[CaseTable]) -> Card:
    """A chart with a line for each run, so that every name has room."""
    title, runs, found = "Rating of each stored run", ladder.problem_runs.runs, ladder.ratings
    order = [k for k in np.lexsort((-found.rating, found.group)) if np.isfinite(found.rating[k])]
    shown = {games.run: index for index, games in enumerate(tables[:GREY])}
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
    margin = 50 + np.ptp(rating) / 4  # A run of few cases has an interval too wide to fit.
    x = {"range": [min(rating) - margin, max(rating) + margin], "side": "top", "zeroline": False}
    y = categories("", [runs[k].name for k in order]) | {"range": [len(order) - 0.5, -0.5]}
    cuts = (np.flatnonzero(np.diff(found.group[order])) + 0.5).tolist()
    height = max(320, 60 + ROW_PIXELS * len(order))
    chart = figure([trace], x, y, *cuts, height=height, margin={"t": 48, "b": 8})
    note = "400 points more means ten wins to one. The bars are 95% intervals."
    if cuts:
        note += " Runs on different sides of a dashed line share no cases, and cannot be compared."
    if unrated := len(runs) - len(order):
        note += f" Not rated, as no other run has their cases: {counted(unrated, 'run')}."
    return Card(title, note, chart)


def case_ratings(ladder: Ladder, tables: Sequence[CaseTable]) -> list[Card]:
    """A chart and a table. A case opens in the last of these runs that has played it."""
    title, difficulty = "Difficulty and discrimination of each case", ladder.difficulty
    notes = np.array([ladder.note(case) for case in range(len(difficulty))])
    rated = np.isfinite(difficulty)
    reasons = Counter(notes[~rated].tolist()).most_common()
    note = f"A run solves a case at a relative score of {ladder.threshold:.4g}. " + " ".join(
        f"No estimate for {counted(count, 'case')}: {reason}." for reason, count in reasons
    )
    if not rated.any():
        return [Card(title, note)]
    games_on = {
        case: (games, row)
        for games in tables
        for row, case in enumerate(ladder.problem_runs.cases_of(games.run).tolist())
    }
    traces = [
        _dots(name, index, ladder, np.flatnonzero(rated & kind))
        for name, index, kind in (("uncertain", GREY, notes != ""), ("reliable", 0, notes == ""))
    ]
    # A nearly flat curve can put its 50% point anywhere.
    low, high = np.nanmin(ladder.ratings.rating), np.nanmax(ladder.ratings.rating)
    x = {
        "title": {"text": "difficulty: the rating with a 50% chance"},
        "autorangeoptions": {"clipmin": low - (high - low) / 4, "clipmax": high + (high - low) / 4},
    }
    note += " A larger dot stands for several cases."
    chart = figure(traces, x, axis("discrimination", rangemode="tozero"))

    order = [case for case in np.argsort(-difficulty)[: rated.sum()].tolist() if case in games_on]
    examples = [games_on[case] for case in order]
    columns = [
        *label_columns(examples),
        CaseColumn("difficulty", difficulty[order], 0),
        CaseColumn("discrimination", ladder.discrimination[order], 2),
        CaseColumn("runs that solved it", ladder.solvers[order]),
        CaseColumn("runs that played it", ladder.players[order]),
        CaseColumn("note", notes[order], text=True),
    ]
    cases = CaseList(examples, columns, "The hardest cases come first.")
    table = Card("Rated cases", "Only cases of the chosen runs.", cases=cases, wide=True)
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
            lines.append(f"and {more:,} more")
        hover.append(text(*lines))
    sizes = [min(30, 3 + 4 * len(members) ** 0.5) for members in places.values()]
    xs, ys = np.reshape(list(places), (-1, 2)).T
    return series(name, index, xs, ys, text=hover, marker=FAINT | {"size": sizes})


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
    note = "Cases where it has about an even chance to reach its median relative score."
    note += "" if rows else " There is no such case yet."
    return Card(f"Worth studying for {games.run.name}", note, rows=rows, text=("Case", "Note"))


def _label(games: CaseTable, row: int) -> str:
    return ", ".join(f"{name} {value}" for name, value in label(games, row).items())
