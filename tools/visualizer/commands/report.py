"""Chart runs, or a study, in one self-contained HTML page.

  ahc022 report                  the latest run
  ahc022 report old new          two runs, and the paired difference of each from the first
  ahc022 report STUDY            a study's progress, and each parameter's effect

The ratings in the page come from every stored run of the same problem.
"""

import argparse
import textwrap

from ahc022.tester.commands.options.common import (
    add_results_options,
    positive_integer,
    results_words,
)
from ahc022.tester.commands.options.contest import contest_from
from ahc022.tester.commands.options.reading import add_against_option, index_from
from ahc022.tester.store.folder import RESERVED
from ahc022.visualizer.output import add_output_option, checked_output
from ahc022.visualizer.report.page import report_page
from ahc022.visualizer.report.runs import run_sections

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
        help="how many of each run's worst cases open with a click (default: 5; 2 for many runs)",
    )
    add_against_option(parser)
    add_results_options(parser)


def main(args: argparse.Namespace) -> int:
    output = checked_output("report", args)
    run_index = index_from(args)
    root, runs = run_index.store.root, run_index.store.names()
    names, titles, sections = [], [], []
    for name in dict.fromkeys(args.names):
        if name not in runs and name.lower() not in RESERVED:
            from ahc022.visualizer.report.studies import study_sections  # Optuna is slow to load

            if found := study_sections(root, name.removeprefix(STUDY)):
                sections += found
                titles.append(name.removeprefix(STUDY))
                continue
        names.append(run_index.find(name).name)
    if names := list(dict.fromkeys(names)):
        games = args.games or (5 if len(names) <= 3 else 2)
        words, contest = results_words(args), contest_from(args)
        sections = run_sections(run_index, names, games, words, contest) + sections
    title = textwrap.shorten(", ".join(names + titles), 130, placeholder=" …")
    output.write(args.output, report_page(title, sections))
    print(f"Wrote {args.output}")
    return 0
