"""Draw one game as a self-contained HTML page, or as a PNG picture.

  ahc022 vis in/0000.txt out.txt            any solver's output
  ahc022 vis in/0000.txt old.txt new.txt    two outputs side by side
  ahc022 vis                                the worst game of the latest run
  ahc022 vis --run best --seed 7            a stored game
  ahc022 vis --run old new --seed 7 -o game.png

An illegal or cut-off output is drawn up to its fault.
"""

import argparse
import codecs
import io
from pathlib import Path

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.commands.options.common import add_results_options
from ahc022.tester.commands.options.contest import contest_from
from ahc022.tester.core.text import MAX_FILE_BYTES, read_text
from ahc022.tester.problems.ahc022.inputs import parse_input
from ahc022.visualizer.game import Game
from ahc022.visualizer.game_page import game_page
from ahc022.visualizer.output import add_output_option, checked_output
from ahc022.visualizer.stored import case_label, stored_game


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
    output = checked_output("vis", args)
    if 1 <= len(args.outputs) <= 2 and not args.run and args.seed is None:
        title, games = _from_files(args.input, args.outputs)
    elif len(args.run) <= 2 and not args.input:
        title, games = _from_runs(
            RunIndex(contest_from(args).store), args.run or ["latest"], args.seed
        )
    else:
        raise UserError("give IN and one or two OUT, or else --run with one or two runs")
    if args.output.suffix.lower() == ".png":
        from ahc022.visualizer.still import save_still  # matplotlib is slow to load

        save_still(title, games, picture := io.BytesIO())
        output.write(args.output, picture.getvalue())
    else:
        output.write(args.output, game_page(title, games))
    print(title)
    for game in games:
        print(f"{game.name}: Score = {game.score}" + f" ({game.fault})" * bool(game.fault))
    print(f"Wrote {args.output}")
    return 0


def _from_files(source: Path, outputs: list[Path]) -> tuple[str, list[Game]]:
    case = parse_input(read_text(source), str(source))
    return source.name, [Game(str(path), case, _read_output(path)) for path in outputs]


def _read_output(path: Path) -> bytes:
    """Kept as bytes, as the judge sees it: garbage is a fault to draw, and no error."""
    with path.open("rb") as file:
        output = file.read(MAX_FILE_BYTES)
        if file.read(1):
            raise UserError(f"{path} is over {MAX_FILE_BYTES >> 20} MiB; draw its start instead")
    return output.removeprefix(codecs.BOM_UTF8)


def _from_runs(run_index: RunIndex, names: list[str], seed: int | None) -> tuple[str, list[Game]]:
    """The seed picks the case in the first run; the other is searched by content."""
    runs = [run_index.find(name) for name in names]
    if not len(runs[0].cases):
        raise UserError(f"run {runs[0].name} has no finished case")
    first = run_index.table(names[0]).worst(1).rows[0] if seed is None else runs[0].row_of(seed)
    seed = runs[0].cases["seed"][first]
    games = [stored_game(runs[0], first)]
    for run in runs[1:]:
        rows = np.flatnonzero(run.cases["key"] == runs[0].cases["key"][first])
        if not rows.size:
            raise UserError(f"run {run.name} has not played seed {seed} of run {runs[0].name}")
        games.append(stored_game(run, rows[0]))
    return case_label(runs[0], first), games
