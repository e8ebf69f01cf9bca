"""Ratings and advice in tables and JSON: the views of `ahc022 rate` and `ahc022 recommend`."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from ahc022.tester.analysis.advice import Shortlist, WorthStudying
from ahc022.tester.analysis.ladder import Breaking, Ladder
from ahc022.tester.analysis.run_index import ProblemRuns
from ahc022.tester.stats import Ints
from ahc022.tester.stats.curves import FEWEST_TRIALS, Curves, Quality
from ahc022.tester.stats.subsets import FEWEST_RUNS
from ahc022.tester.views.cases import label, label_table
from ahc022.tester.views.table import Cell, Row, table
from ahc022.tester.views.text import Line, amount, counted, fixed, percent, prose

EXTREMES = 5
ALONE = "shares no case with another run"


def too_few_runs(runs: ProblemRuns) -> str:
    """One line that asks for more runs, or "" if there are enough for ratings to mean something."""
    players = np.zeros(len(runs.keys), int)
    for run in runs.runs:
        players[runs.cases_of(run)] += 1
    if (most := players.max(initial=0)) >= FEWEST_TRIALS:
        return ""
    return f"Ratings need more runs: at least {FEWEST_TRIALS} on the same cases. You have {most}."


def breaking_lines(runs: ProblemRuns, breaking: Breaking) -> list[Line]:
    """The breaking points that were found. They need only one run, unlike the ratings."""
    found = np.flatnonzero(np.isfinite(breaking.points)).tolist()
    rows = [Row([runs.runs[k].name, _point(breaking, k)]) for k in found]
    return table(["run", f"breaks at {breaking.feature}"], rows, left=(0, 1)) if rows else []


def _point(breaking: Breaking, run: int) -> str:
    if not np.isfinite(point := breaking.points[run]):
        return breaking.note(run)
    return f"{'above' if breaking.curves.b[run] < 0 else 'below'} {float(f'{point:.3g}'):,g}"


def _run_note(ladder: Ladder, run: int) -> str:
    if not ladder.ratings.shared[run]:
        return ALONE
    return {0: "lost every game", 1: "won every game"}.get(ladder.ratings.won[run], "")


def run_table(ladder: Ladder, breaking: Breaking, order: Ints) -> list[Line]:
    ratings = ladder.ratings
    groups = len(np.unique(ratings.group[ratings.shared > 0]))
    breaks = bool(breaking.feature and np.any(breaking.clean < 1))
    rows = []
    for k in order:
        cells: list[Cell] = [ladder.problem_runs.runs[k].name]
        cells += [fixed(column[k], 0) for column in (ratings.rating, ratings.low, ratings.high)]
        cells += [amount(ratings.shared[k]), percent(ratings.won[k])]
        cells += [str(ratings.group[k] + 1) if ratings.shared[k] else "-"] * (groups > 1)
        rows.append(Row([*cells, _point(breaking, k)] if breaks else cells, _run_note(ladder, k)))
    header = ["run", "rating", "low", "high", "shared", "won", *["group"] * (groups > 1)]
    last = [f"breaks at {breaking.feature}"] if breaks else []
    lines = table([*header, *last], rows, left=(0, len(header)))
    legend = (
        "The average run has a rating of 1500. Low and high are the ends of its 95% interval. "
        "Shared is the number of its cases that another run has played."
    )
    if breaks:
        legend += f" A clean game has {ladder.problem_runs.problem.clean_words}."
    lines += prose(legend, "dim")
    if groups > 1:
        text = f"The runs fall into {groups} groups with no case in common."
        lines += prose(f"{text} Ratings in different groups are not comparable.", "bold")
    if not ratings.shared.all():
        lines += prose("A run with no case in common with the others is not comparable.", "bold")
    return lines


def case_blocks(ladder: Ladder, everything: bool) -> list[list[Line]]:
    quality = ladder.curves.quality
    reliable, rated = quality == Quality.GOOD, quality < Quality.FEW
    best = ladder.problem_runs.tables[-1].against_words
    asymmetric = np.sum(ladder.curves.c[rated] != 1)
    lines = prose(f"A run solves a case when it reaches {ladder.threshold:.4g} of {best}.")
    lines.append(Line(f"{len(quality):8,} cases"))
    lines.append(Line(f"{reliable.sum():8,} with a reliable difficulty"))
    lines += [Line(f"{asymmetric:8,} with an asymmetric curve")] if asymmetric else []
    for kind, cases in (("uncertain", rated & ~reliable), ("no estimate", ~rated)):
        reasons = Counter(map(ladder.note, np.flatnonzero(cases).tolist())).most_common()
        lines += [Line(f"{count:8,} {kind}: {reason}") for reason, count in reasons]
    order = np.argsort(-ladder.difficulty, kind="stable")
    if everything:
        return [lines, _case_table(ladder, order)]
    order = order[reliable[order] if reliable.any() else rated[order]]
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


def ratings_json(ladder: Ladder, breaking: Breaking, order: Ints) -> dict[str, Any]:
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


def requirement(short: Shortlist) -> str:
    """What a fitted list needs, as the end of a sentence."""
    return f"it takes {FEWEST_RUNS} runs that share {2 * len(short.games):,} cases"


def study_table(ladder: Ladder, study: WorthStudying) -> list[Line]:
    games, name = study.games, study.games.run.name
    if not len(games):
        rated = np.isfinite(ladder.difficulty[ladder.problem_runs.cases_of(games.run)]).any()
        reason = "none is near a 50% chance" if rated else "none has a difficulty yet"
        return prose(f"No case stands out for {name}: {reason}. `ahc022 rate` has the details.")
    columns = {
        "difficulty": [fixed(x, 0) for x in ladder.difficulty[study.case]],
        "chance": list(map(percent, study.chance)),
        "relative": list(map(fixed, games.relative)),
        "solved": ["yes" if x >= ladder.threshold else "no" for x in games.relative],
    }
    examples = [(games, row) for row in range(len(games))]
    rating = ladder.ratings.rating[ladder.problem_runs.runs.index(games.run)]
    title = f"Cases where a run like {name} (rating {rating:.0f}) may or may not reach "
    notes = list(map(ladder.note, study.case.tolist()))
    return prose(f"{title}{ladder.threshold:.4g}:") + label_table(examples, columns, notes)


def trial_table(short: Shortlist) -> list[Line]:
    if (trial := short.trial) is None:
        return prose(f"The short list is spread evenly. To fit it, {requirement(short)}.")
    figures = {"fitted": (trial.fitted, trial.fitted_error), "even": (trial.even, trial.even_error)}
    rows = [
        Row([method, percent(right, 1), fixed(error, 4)], "chosen" * (method == short.method))
        for method, (right, error) in figures.items()
    ]
    title = f"Lists of {len(short.games):,} cases, tried on held-out runs ({short.runs:,} in all):"
    return prose(title) + table(["list", "pairs in the right order", "error of a difference"], rows)


def shortlist_lines(short: Shortlist, output: Path | None) -> list[Line]:
    games, lines = short.games, short.games.seed_list()
    title = f"{counted(len(games), 'seed')} from {short.pool:,} of {games.run.name}"
    folder = " and the same input folder" if games.run.plan[0].file else ""
    if output:
        return prose(f"Wrote {title}. Use them with `--seeds {output}`{folder}.")
    if all(line.isdecimal() for line in lines):
        # One line however long, so that it can be pasted.
        return [*prose(f"{title}, for run or tune{folder}:"), Line(f"--seeds {','.join(lines)}")]
    return [*prose(f"{title}; -o FILE writes them for run or tune:"), *map(Line, lines)]


def advice_json(ladder: Ladder, study: WorthStudying, short: Shortlist) -> dict[str, Any]:
    difficulty = ladder.difficulty
    return {
        "name": study.games.run.name,
        "threshold": ladder.threshold,
        "study": [
            label(study.games, row)
            | {"difficulty": difficulty[case], "chance": study.chance[row]}
            | {"relative": study.games.relative[row], "note": ladder.note(case)}
            for row, case in enumerate(study.case.tolist())
        ],
        "seeds": short.games["seed"].tolist(),
        "method": short.method,
        "trial": short.trial and short.trial._asdict() | {"runs": short.runs},
    }
