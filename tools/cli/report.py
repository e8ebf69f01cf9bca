"""Chart runs, or a study, in one self-contained HTML page.

  ahc022 report                  the latest run
  ahc022 report old new          two runs, and the paired difference of each from the first
  ahc022 report STUDY            a study's progress, and each parameter's effect

The ratings in the page come from every stored run of the same problem.
"""

import argparse
import textwrap

from ahc022.cli.common import positive_integer
from ahc022.cli.options import (
    add_against_option,
    add_measure_option,
    add_output_option,
    add_results_options,
    bench_from,
    checked_output,
    results_words,
)
from ahc022.tester.store.folder import RESERVED
from ahc022.tester.views.scoreboard import Scoreboard
from ahc022.visualizer.report.page import Kept, report_page, run_sections, tables_of, worst_pages

STUDY = "study:"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "names",
        nargs="*",
        default=["latest"],
        metavar="NAME",
        help=f"a run, latest, best, or a study; {STUDY}NAME if a run has the study's name",
    )
    add_output_option(parser, "report.html", ".html")
    parser.add_argument(
        "--games",
        type=positive_integer,
        metavar="N",
        help="how many of each run's worst cases open with a click, besides the worst of each band "
        "(default: 5, or 2 with more than three runs)",
    )
    add_measure_option(parser)
    add_against_option(parser)
    add_results_options(parser)


def main(args: argparse.Namespace) -> int:
    output = checked_output("report", args)
    bench = bench_from(args)
    run_index = bench.index(args.measure, args.against)
    root, stored = run_index.store.root, run_index.store.names()
    names, titles, sections = [], [], []
    for name in dict.fromkeys(args.names):
        if name not in stored and name.lower() not in RESERVED:
            from ahc022.visualizer.report.studies import study_sections  # Optuna is slow to load

            if found := study_sections(root, name.removeprefix(STUDY)):
                sections += found
                titles.append(name.removeprefix(STUDY))
                continue
        names.append(run_index.find(name).name)
    kept: Kept = {}
    if runs := list(dict.fromkeys(map(run_index.find, names))):
        tables = tables_of(run_index.problem_runs(runs[0]), runs)
        board = Scoreboard(tables[0].pool)
        sections = run_sections(board, tables) + sections
        kept = worst_pages(bench, board, tables, args.games or (5 if len(runs) <= 3 else 2))
    names = [run.name for run in runs]
    title = textwrap.shorten(", ".join(names + titles), 130, placeholder=" …")
    output.write(args.output, report_page(title, sections, kept, results_words(args)))
    print(f"Wrote {args.output}")
    return 0
