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
from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.store.folder import RESERVED
from ahc022.tester.store.run import Run
from ahc022.tester.workbench import Workbench
from ahc022.visualizer.case_page import case_page, drawn
from ahc022.visualizer.report.page import CHARTED, report_page, run_sections, tables_of
from ahc022.visualizer.scenes import stored_scene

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
    kept = {}
    if runs := list(dict.fromkeys(map(run_index.find, names))):
        problem_runs = run_index.problem_runs(runs[0])
        tables = tables_of(problem_runs, runs)
        sections = run_sections(problem_runs, tables) + sections
        count = args.games or (5 if len(runs) <= 3 else 2)
        kept = _worst_pages(bench, tables[:CHARTED], count)
    names = [run.name for run in runs]
    title = textwrap.shorten(", ".join(names + titles), 130, placeholder=" …")
    output.write(args.output, report_page(title, sections, kept, results_words(args)))
    print(f"Wrote {args.output}")
    return 0


def _worst_pages(
    bench: Workbench, tables: list[CaseTable], count: int
) -> dict[tuple[Run, int], str]:
    pages = {}
    for games in tables:
        for row in games.worst(count).rows.tolist():
            scene = stored_scene(games.run, row)
            pages[games.run, row] = case_page(scene, drawn(bench, games.run.problem, scene))
    return pages
