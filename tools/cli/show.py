"""Look into one run: where it is weak, and what a case printed. Or change its comment, or pin it.

  ahc022 show                               the latest run, in groups, with its worst cases
  ahc022 show best --by FEATURE             the best run, by a feature or two (--by A,B)
  ahc022 show RUN --where 'status!=AC' --sort seconds
  ahc022 show RUN --seed 7                  one case, with its output and stderr
  ahc022 show RUN --worst 10 > worst.txt    seeds for `ahc022 run --seeds worst.txt`
  ahc022 show RUN --pin -c "submitted"      later runs are compared with this one

A column is seed, status, score, relative, seconds, a feature, a figure that the judge reports, or
the x of a `[DATA] x = y` line on the solver's stderr. A formula of columns works as well.
"""

import argparse
import io
import shlex
import sys
from pathlib import Path

from ahc022.cli.common import positive_integer
from ahc022.cli.options import (
    add_by_option,
    add_force_option,
    add_index_options,
    add_run_argument,
    add_where_option,
    ahc022_group,
    index_from,
)
from ahc022.solver.errors import UserError
from ahc022.tester.analysis.case_table import CaseTable, filtered
from ahc022.tester.analysis.groups import BAND
from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.core.output import Output
from ahc022.tester.store.run import Run
from ahc022.tester.views import summary
from ahc022.tester.views.about import about
from ahc022.tester.views.cases import case_rows, case_table, one_case, write_csv, write_files
from ahc022.tester.views.data import data_table
from ahc022.tester.views.text import counted, prose, show, show_json


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_run_argument(parser)
    add_by_option(parser, "group by this column, or by band; A,B gives a two-way table")
    add_where_option(parser)
    add("--seed", type=int, metavar="K", help="only this case, with its output and stderr")
    add(
        "--worst",
        nargs="?",
        const=10,
        type=positive_integer,
        metavar="N",
        help="only the N worst cases (default: 10); by itself, prints them as a seed list",
    )
    add("--sort", metavar="COLUMN", help="list the cases in the order of this column")
    add("--reverse", action="store_true", help="sort from the highest down")
    view = parser.add_mutually_exclusive_group().add_argument
    view("--cases", action="store_true", help="list the cases, with their [DATA] columns")
    view("--csv", nargs="?", const="-", metavar="FILE", help="write the cases as CSV")
    view("--export", type=Path, metavar="DIR", help="write in/, out/ and err/ files into DIR")
    for name in ("input", "output", "stderr"):
        text = f"with --seed: print the case's {name}, byte for byte"
        view(f"--{name}", dest="raw", action="store_const", const=name, help=text)
    change = parser.add_argument_group("changing the run").add_argument
    change("-c", "--comment", metavar="TEXT", help="replace the run's comment")
    change("--pin", action="store_const", const=True, help="compare each new run with this one")
    change("--unpin", dest="pin", action="store_const", const=False, help="stop doing that")
    ahc022_group(parser).add_argument("--costs", action="store_true", help="only the cost table")
    add_force_option(parser)
    add_index_options(parser)


def main(args: argparse.Namespace) -> int:
    if args.costs and (args.cases or args.csv or args.export or args.raw):
        raise UserError("--costs prints the cost table, so it cannot go with another format")
    run_index = index_from(args)
    if args.comment is not None or args.pin is not None:
        run = run_index.find(args.run)
        done = _change(run_index, run, args)
        if not args.json:
            show(prose(done))
            return 0
    games = _chosen(run_index, args)
    bands = games.run.problem.bands
    ways = list(dict.fromkeys(args.by)) or [bands.feature if bands else BAND]
    if args.json and (args.raw or args.csv or args.export):
        raise UserError("--json does not go with another format")
    if args.raw:
        _print_raw(games, args)
    elif args.csv == "-":
        write_csv(games, sys.stdout)
    elif args.csv:
        write_csv(games, text := io.StringIO())
        Output("show", args.force).write(Path(args.csv), text.getvalue())
    elif args.export:
        write_files(games, args.export, args.force)
        print(f"Wrote {counted(len(games), 'case')} to in/, out/ and err/ in {args.export}")
    elif args.json:
        cases = case_rows(games)
        figures = summary.summary_json(games, ways) | {"cases": cases}
        if args.seed is not None:  # a seed may have several games
            for case, row in zip(cases, games.rows.tolist(), strict=True):
                case["trace"] = games.run.trace(row)
            figures["trace"] = cases[0]["trace"]
        figures["verdict"] = games.run.verdict or None
        show_json({"name": games.run.name} | games.run.info.to_json() | figures)
    else:
        _print_tables(games, ways, args)
    return 0


def _change(run_index: RunIndex, run: Run, args: argparse.Namespace) -> str:
    done = []
    if args.comment is not None:
        run.set_comment(args.comment)
        done.append(f"Changed the comment of {run.name}.")
    if args.pin is not None:
        run_index.store.pin(run, args.pin)
        pinned = f"Pinned {run.name}: each new run is compared with it."
        done.append(pinned if args.pin else f"{run.name} is not pinned.")
    return " ".join(done)


def _chosen(run_index: RunIndex, args: argparse.Namespace) -> CaseTable:
    games = run_index.table(args.run)
    if args.seed is not None:
        games = games.at_seed(args.seed)
    games = filtered(games, args.where)
    if args.worst:
        games = games.worst(args.worst)
    if args.sort or args.reverse:
        games = games.sorted_by(args.sort or "relative", args.reverse)
    return games


def _print_raw(games: CaseTable, args: argparse.Namespace) -> None:
    if len(games) != 1:
        hint = "--seed K"
        if args.seed is not None:
            hint = " or ".join(shlex.join(games.address(row)) for row in range(min(len(games), 4)))
        raise UserError(f"--{args.raw} prints one case, not {len(games):,}: choose it with {hint}")
    sys.stdout.buffer.write(getattr(games.run, args.raw)(int(games.rows[0])))


def _print_tables(games: CaseTable, ways: list[str], args: argparse.Namespace) -> None:
    breakdown = games.run.problem.costs
    top = summary.headline(games), about(games.run)
    if not len(games):
        show(*top)
    elif args.costs:
        if not breakdown:
            raise UserError(f"--costs is for AHC022; {games.run.problem.name} has no cost table")
        show(*(summary.cost_table(games, breakdown, by) for by in ways))
    elif args.cases or args.sort or args.reverse:
        show(case_table(games, list(games.data_names)))
    elif args.worst:
        print("\n".join(games.seed_list()))
    elif args.seed is not None:
        show(*(block for k in range(len(games)) for block in one_case(games.take([k]))))
    else:
        costs = summary.cost_table(games, breakdown, ways[0]) if breakdown and not args.by else []
        tables = (summary.group_table(games, by) for by in ways)
        show(*top, *tables, costs, data_table(games), summary.worst_cases(games))
