"""Draw one game as a self-contained HTML page, or as a PNG picture.

  ahc022 vis in/0000.txt out.txt            any solver's output
  ahc022 vis in/0000.txt old.txt new.txt    two outputs side by side
  ahc022 vis                                the worst game of the latest run
  ahc022 vis --run best --seed 7            a stored game
  ahc022 vis --run old new --seed 7 -o game.png

An illegal or cut-off output is drawn up to its fault.
"""

import argparse
import io
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.commands.options.common import add_results_options
from ahc022.tester.commands.options.contest import contest_from
from ahc022.tester.core.numbers import json_number
from ahc022.tester.core.picture import Scene
from ahc022.tester.core.problem import Problem
from ahc022.visualizer.case_page import case_page
from ahc022.visualizer.output import add_output_option, checked_output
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
    add_output_option(parser, "vis.html", ".html", ".png")
    add_results_options(parser)


def main(args: argparse.Namespace) -> int:
    output, contest = checked_output("vis", args), contest_from(args)
    if 1 <= len(args.outputs) <= 2 and not args.run and args.seed is None:
        problem, scene = contest.problem, file_scene(args.input, args.outputs)
    elif len(args.run) <= 2 and not args.input:
        problem, scene = _from_runs(RunIndex(contest.store), args.run or ["latest"], args.seed)
    else:
        raise UserError("give IN and one or two OUT, or else --run with one or two runs")
    scene, painter = scene._replace(home=contest.home), contest.painter_of(problem, scene.input)
    if args.output.suffix.lower() == ".png":
        drawing = painter.save_still(scene, picture := io.BytesIO())
        output.write(args.output, picture.getvalue())
    else:
        drawing = painter.draw(scene)
        output.write(args.output, case_page(scene, drawing))
    print(scene.title)
    for game in drawing.games:
        score = json_number(game.score or 0)
        print(f"{game.name}: Score = {score}" + f" ({game.failure})" * bool(game.failure))
    print(f"Wrote {args.output}")
    return 0


def _from_runs(run_index: RunIndex, names: list[str], seed: int | None) -> tuple[Problem, Scene]:
    """The seed picks the case in the first run; the other is searched by content."""
    run, *others = map(run_index.find, names)
    if not len(run.cases):
        raise UserError(f"run {run.name} has no finished case")
    row = run_index.table(run.name).worst(1).rows[0] if seed is None else run.row_of(seed)
    return run.problem, stored_scene(run, row, others)
