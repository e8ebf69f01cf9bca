"""Show a scoreboard of the stored runs, with their relative scores by band.

Runs on different cases are listed together, but only `compare` and `rate` allow for that.
"""

import argparse
from typing import Any

import numpy as np

from ahc022.tester.analysis.apart import apart_note
from ahc022.tester.analysis.case_table import against_words
from ahc022.tester.analysis.groups import buckets
from ahc022.tester.analysis.run_index import ProblemRuns
from ahc022.tester.analysis.totals import totals
from ahc022.tester.commands.options.common import positive_integer
from ahc022.tester.commands.options.reading import add_index_options, index_from
from ahc022.tester.views.summary import params_text
from ahc022.tester.views.table import Row, table
from ahc022.tester.views.text import Line, amount, fixed, prose, show, show_json

Entry = dict[str, Any]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--sort",
        choices=("score", "time", "name"),
        type=str.lower,
        default="score",
        help="best first (the default), newest first, or by name",
    )
    parser.add_argument(
        "-n", "--limit", type=positive_integer, metavar="N", help="only the first N runs"
    )
    add_index_options(parser)


def main(args: argparse.Namespace) -> int:
    run_index = index_from(args)
    boards = []
    for problem_runs in run_index.by_problem():
        feature, entries = _entries(problem_runs)
        if args.sort == "score":
            entries.sort(key=lambda entry: -entry["relative"] if entry["count"] else np.inf)
        elif args.sort == "name":
            entries.sort(key=lambda entry: entry["name"])
        boards.append((problem_runs, feature, entries[: args.limit]))
    if args.json:
        show_json({"runs": [entry for _, _, entries in boards for entry in entries]})
    elif boards:
        show(*(_board(*board) for board in boards), prose(apart_note(run_index.runs)))
    else:
        show(prose(f"There are no runs in {run_index.store.root}; `ahc022 run` makes one."))
    return 0


def _entries(problem_runs: ProblemRuns) -> tuple[str, list[Entry]]:
    """The feature that the bands are of, and the runs, newest first."""
    bands = buckets(problem_runs.tables)
    entries = []
    for games, band in zip(
        problem_runs.tables, np.split(bands.bucket, problem_runs.starts[1:-1]), strict=True
    ):
        run, info = games.run, games.run.info
        sums, sizes = (np.bincount(band, x, len(bands.labels)) for x in (games.relative, None))
        means = np.where(sizes, sums / np.maximum(sizes, 1), np.nan)
        marks = {"best": problem_runs.best, "latest": problem_runs.runs[-1]}
        entries.append(
            {"name": run.name, "problem": run.problem.name, "started": info.started}
            | {"command": info.command, "params": params_text(info.params), "commit": info.commit}
            | {"comment": info.comment, "planned": info.planned, "against": games.against}
            | totals(games)
            | {"bands": dict(zip(bands.labels, means.tolist(), strict=True)) if bands.name else {}}
            | {"marks": [mark for mark, holder in marks.items() if holder is run]}
        )
    return bands.name, entries[::-1]


def _board(problem_runs: ProblemRuns, feature: str, entries: list[Entry]) -> list[Line]:
    measures = ["contest", "best"] if problem_runs.problem.reference else ["best"]
    rows = []
    for entry in entries:
        cases = f"{entry['count']:,}"
        cases += f"/{entry['planned']:,}" if entry["count"] < entry["planned"] else ""
        raw = [] if problem_runs.problem.reference else [amount(entry["score"])]
        scores = [*(entry[measure] for measure in measures), *entry["bands"].values()]
        marks = f"({', '.join(entry['marks'])}) " if entry["marks"] else ""
        rows.append(
            Row(
                [entry["name"], cases, amount(entry["failed"]), *raw, *map(fixed, scores)],
                (marks + (entry["comment"] or entry["params"])).strip(),
                "green" if "best" in entry["marks"] else "",
            )
        )
    bands = list(entries[0]["bands"])
    titles = [f"{feature} {label}" for label in bands[:1]] + bands[1:]
    header = [
        "run",
        "cases",
        "fail",
        *([] if problem_runs.problem.reference else ["score"]),
        *measures,
    ]
    legend = " ".join(
        f"{measure}: relative to {against_words(problem_runs.problem, measure)}."
        for measure in measures
    )
    legend += f" The bands are of `{problem_runs.against}`." if bands and len(measures) > 1 else ""
    title = prose(f"Problem {problem_runs.problem.name}")
    return title + table([*header, *titles], rows) + prose(legend, "dim")
