"""Rate the stored runs against each other, and their cases against the runs.

A run's rating is on the Elo scale: 400 points more is ten wins to one on a shared case. Runs on
different cases are comparable as long as shared cases link them. A case's difficulty is the
rating with a 50% chance to solve it. A run's breaking point is the value of the main feature at
which half of its games go wrong.
"""

import argparse
from collections import Counter
from typing import Any

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.ladder import Breaking, Ladder, breaking_points, check_size
from ahc022.tester.analysis.run_index import ProblemRuns, RunIndex
from ahc022.tester.commands.options.reading import (
    add_index_options,
    add_threshold_option,
    index_from,
)
from ahc022.tester.stats import Ints
from ahc022.tester.stats.curves import Curves, Quality
from ahc022.tester.views.cases import label, label_table
from ahc022.tester.views.table import Cell, Row, table
from ahc022.tester.views.text import Line, amount, counted, fixed, percent, prose, show, show_json

EXTREMES = 5
ALONE = "shares no case with another run"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cases", action="store_true", help="list every case, not just a few")
    parser.add_argument(
        "--problem", metavar="NAME", help="whose runs to rate (default: the latest run's problem)"
    )
    add_threshold_option(parser, "the median of the stored ones")
    add_index_options(parser, measure=False)


def main(args: argparse.Namespace) -> int:
    run_index = index_from(args)
    problem_runs = _problem_runs(run_index, args.problem)
    check_size(problem_runs)
    ladder, breaking = Ladder(problem_runs, args.threshold), breaking_points(problem_runs.tables)
    order = np.lexsort((-ladder.ratings.rating, ladder.ratings.group))
    if args.json:
        show_json(_document(ladder, breaking, order))
        return 0
    others = len(run_index.runs) - len(problem_runs.runs)
    aside = f"Left out: {counted(others, 'run')} of another problem or scorer." if others else ""
    show(_run_table(ladder, breaking, order), prose(aside), *_case_blocks(ladder, args.cases))
    return 0


def _problem_runs(run_index: RunIndex, problem: str | None) -> ProblemRuns:
    if problem is None:
        return run_index.problem_runs()
    by_problem = {
        problem_runs.problem.name: problem_runs for problem_runs in run_index.by_problem()
    }
    if problem not in by_problem:
        raise UserError(f"no run is of {problem!r}; there are: {', '.join(by_problem) or 'none'}")
    return by_problem[problem]


def _run_note(ladder: Ladder, run: int) -> str:
    if not ladder.ratings.shared[run]:
        return ALONE
    return {0: "lost every game", 1: "won every game"}.get(ladder.ratings.won[run], "")


def _run_table(ladder: Ladder, breaking: Breaking, order: Ints) -> list[Line]:
    ratings = ladder.ratings
    groups = len(np.unique(ratings.group[ratings.shared > 0]))
    breaks = bool(breaking.feature and np.any(breaking.clean < 1))
    rows = []
    for k in order:
        point = breaking.points[k]
        where = breaking.note(k)
        if np.isfinite(point):
            side = "above" if breaking.curves.b[k] < 0 else "below"
            where = f"{side} {float(f'{point:.3g}'):,g}"
        cells: list[Cell] = [ladder.problem_runs.runs[k].name]
        cells += [fixed(column[k], 0) for column in (ratings.rating, ratings.low, ratings.high)]
        cells += [amount(ratings.shared[k]), percent(ratings.won[k])]
        cells += [str(ratings.group[k] + 1) if ratings.shared[k] else "-"] * (groups > 1)
        rows.append(Row([*cells, where] if breaks else cells, _run_note(ladder, k)))
    header = ["run", "rating", "low", "high", "shared", "won", *["group"] * (groups > 1)]
    last = [f"breaks at {breaking.feature}"] if breaks else []
    lines = table([*header, *last], rows, left=(0, len(header)))
    legend = "The average run has 1500. low, high: a 95% interval. shared: cases."
    if breaks:
        legend += f" A clean game has {ladder.problem_runs.problem.clean_words}."
    lines += prose(legend, "dim")
    if groups > 1:
        text = f"The runs fall into {groups} groups with no case in common."
        lines += prose(f"{text} Ratings in different groups are not comparable.", "bold")
    if not ratings.shared.all():
        lines += prose("A run with no case in common with the others is not comparable.", "bold")
    return lines


def _case_blocks(ladder: Ladder, everything: bool) -> list[list[Line]]:
    quality = ladder.curves.quality
    sound, rated = quality == Quality.GOOD, quality < Quality.FEW
    best = ladder.problem_runs.tables[-1].against_words
    asymmetric = np.sum(ladder.curves.c[rated] != 1)
    lines = prose(f"A run solves a case when it reaches {ladder.threshold:.4g} of {best}.")
    lines.append(Line(f"{len(quality):8,} cases"))
    lines.append(Line(f"{sound.sum():8,} with a sound difficulty"))
    lines += [Line(f"{asymmetric:8,} with an asymmetric curve")] if asymmetric else []
    for kind, cases in (("shaky", rated & ~sound), ("no estimate", ~rated)):
        reasons = Counter(map(ladder.note, np.flatnonzero(cases).tolist())).most_common()
        lines += [Line(f"{count:8,} {kind}: {reason}") for reason, count in reasons]
    order = np.argsort(-ladder.difficulty, kind="stable")
    if everything:
        return [lines, _case_table(ladder, order)]
    order = order[sound[order] if sound.any() else rated[order]]
    if len(order) > 2 * EXTREMES:
        order = np.r_[order[:EXTREMES], order[-EXTREMES:]]
    title = prose("The hardest and easiest cases (--cases lists all):")
    return [lines, title + _case_table(ladder, order) if len(order) else []]


def _case_table(ladder: Ladder, cases: Ints) -> list[Line]:
    columns = {
        "solved": [f"{ladder.solvers[k]}/{ladder.players[k]}" for k in cases],
        "difficulty": [fixed(x, 0) for x in ladder.difficulty[cases]],
        "discrimination": [fixed(x, 2) for x in ladder.discrimination[cases]],
        "c": [fixed(x, 2) for x in ladder.curves.c[cases]],
    }
    notes = list(map(ladder.note, cases.tolist()))
    return label_table(list(map(ladder.example, cases.tolist())), columns, notes)


def _document(ladder: Ladder, breaking: Breaking, order: Ints) -> dict[str, Any]:
    ratings, difficulty = ladder.ratings, ladder.difficulty
    runs = [
        {"name": ladder.problem_runs.runs[k].name}
        | {name: column[k] for name, column in ratings._asdict().items()}
        | {"group": ratings.group[k] + 1, "note": _run_note(ladder, k)}
        | {"breaking": {"point": breaking.points[k]} | _curve(breaking.curves, k, breaking.note(k))}
        for k in order.tolist()
    ]
    cases = [
        label(*ladder.example(k))
        | {"played": ladder.players[k], "solved": ladder.solvers[k], "difficulty": difficulty[k]}
        | {"discrimination": ladder.discrimination[k]}
        | _curve(ladder.curves, k, ladder.note(k))
        for k in range(len(difficulty))
    ]
    return {
        "runs": runs,
        "comparable": not ratings.group.any(),
        "breaking": {"feature": breaking.feature, "logarithmic": breaking.logarithmic},
        "against": ladder.problem_runs.against,
        "threshold": ladder.threshold,
        "cases": sorted(cases, key=lambda case: case["seed"]),
    }


def _curve(curves: Curves, k: int, note: str) -> dict[str, Any]:
    curve = {"a": curves.a[k], "b": curves.b[k], "c": curves.c[k], "drop": curves.drop[k]}
    return {"curve": curve if curves.quality[k] < Quality.FEW else None, "note": note}
