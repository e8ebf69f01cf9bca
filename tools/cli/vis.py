"""Draw one case as a self-contained HTML page, with one game or two side by side.

  ahc022 vis in/0000.txt out.txt            any solver's output
  ahc022 vis in/0000.txt old.txt new.txt    two outputs side by side
  ahc022 vis                                the worst game of the latest run
  ahc022 vis --run best --seed 7            a stored game
  ahc022 vis --run old new --seed 7         two stored games side by side

The contest's own `vis` draws the pictures. It runs in a private copy of the project.

Only for AHC022: the page replays the game, and `-o game.png` writes a still picture.
"""

import argparse
import io
import shlex
import sys
from pathlib import Path

from ahc022.cli.options import (
    add_output_option,
    add_results_options,
    add_where_option,
    bench_from,
    checked_output,
)
from ahc022.solver.errors import UserError
from ahc022.tester.analysis.case_table import filtered
from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.core.numbers import json_number
from ahc022.tester.core.picture import Scene
from ahc022.tester.core.problem import Problem
from ahc022.tester.views.text import printable
from ahc022.visualizer.case_page import case_page, drawn, painter_of
from ahc022.visualizer.scenes import file_scene, stored_scene


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", nargs="?", type=Path, metavar="IN", help="the case's input file")
    parser.add_argument("outputs", nargs="*", type=Path, metavar="OUT", help="one or two outputs")
    parser.add_argument(
        "--run",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME",
        help="one or two stored runs, or best, or latest (the default)",
    )
    parser.add_argument("--seed", type=int, metavar="K", help="the case (default: the run's worst)")
    add_where_option(parser)
    add_output_option(parser, "vis.html", ".html", ".png")
    add_results_options(parser)


def main(args: argparse.Namespace) -> int:
    output, bench = checked_output("vis", args), bench_from(args)
    if 1 <= len(args.outputs) <= 2 and not (args.run or args.where) and args.seed is None:
        problem, scene = bench.problem, file_scene(args.input, args.outputs)
    elif len(args.run) <= 2 and not args.input:
        problem, scene = _from_runs(RunIndex(bench.store), args)
    else:
        raise UserError("give IN and one or two OUT, or else --run with one or two runs")
    if args.output.suffix.lower() == ".png":
        drawing = painter_of(bench, problem, scene.input).save_still(scene, still := io.BytesIO())
        output.write(args.output, still.getvalue())
    else:
        drawing = drawn(bench, problem, scene)
        output.write(args.output, case_page(scene, drawing))
    print(printable(scene.title))
    for game in drawing.games:
        score = "no score" if game.score is None else f"Score = {json_number(game.score)}"
        failure = f" ({game.failure})" if game.failure else ""
        print(printable(f"{game.name}: {score}{failure}"))
        if game.remark:
            print(printable(game.remark), file=sys.stderr)
    print(f"Wrote {args.output}")
    return 0


def _from_runs(run_index: RunIndex, args: argparse.Namespace) -> tuple[Problem, Scene]:
    """The options pick the case in the first run; the other is searched by content."""
    run, *others = map(run_index.find, args.run or ["latest"])
    run.require_cases()
    games = run_index.table(run.name)
    games = filtered(games if args.seed is None else games.at_seed(args.seed), args.where)
    if args.seed is None:
        games = games.worst(1)
    elif len(games) > 1:
        second = shlex.join(games.address(1))
        print(f"This is the first of {len(games)} games; the next is {second}", file=sys.stderr)
    return run.problem, stored_scene(run, int(games.rows[0]), others)
