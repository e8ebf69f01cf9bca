"""Score a solver on many cases, and store the run.

    ahc022 run                                   the solver that ahc022.toml names
    ahc022 run --seeds 0-99 --name v2 -- ./a.out any solver
    ahc022 run --seeds 0-999 --only M=1-9        only the cases with these values of a feature
    ahc022 run --seeds 7 --debug -- ./a.out      one case, ready for a debugger
    ahc022 run --vs best                         race a stored run, until it is clear who wins
    ahc022 run --sweep T=1,2,4 K=3,5             each combination, dropping the clear losers
    ahc022 run --time-scale 0.25,1,4             what more time, or more speed, would gain
    ahc022 run --resume v2                       play the rest of a stopped run
    ahc022 run --rescore v1 v2                   score stored outputs again, with today's scorer

A command gets each parameter as an environment variable, and in place of {NAME} in its arguments.
The exit code is 1 if any case failed.
"""

import argparse
import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ahc022.cli.common import add_table_options
from ahc022.cli.options import (
    add_batch_options,
    add_measure_option,
    bench_from,
    options_from,
    results_words,
    resume_command,
)
from ahc022.solver.errors import UserError
from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.analysis.time_gain import TimeGain
from ahc022.tester.play.debug import DebugGame
from ahc022.tester.play.request import Request
from ahc022.tester.play.rescoring import Rescored
from ahc022.tester.racing.race import Race
from ahc022.tester.racing.sweep import MOST_COMBINATIONS, Sweep
from ahc022.tester.store.migrate import open_run
from ahc022.tester.views.cases import case_rows
from ahc022.tester.views.progress import LiveRows, RowFormat, RunRows, note
from ahc022.tester.views.racing import (
    RaceRows,
    ScaleRows,
    SweepRows,
    race_verdict,
    sweep_table,
    time_gain_report,
)
from ahc022.tester.views.summary import run_summary, summary_json
from ahc022.tester.views.text import WIDTH, Line, counted, show, show_json
from ahc022.tester.workbench import Workbench

INFO_IN_JSON = ("started", "command", "params", "comment", "commit", "version", "time_scale")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--name", help="the run's name (default: the date and time)")
    parser.add_argument("-c", "--comment", default="", help="a note to keep with the run")
    parser.add_argument("--json", action="store_true", help="print only JSON on stdout")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--resume", metavar="NAME", help="play the rest of a stopped run")
    mode.add_argument(
        "--vs",
        metavar="RUN",
        help="play that run's cases, and stop early if your solver is clearly worse",
    )
    parser.add_argument(
        "--both", action="store_true", help="with --vs: that run's solver plays too"
    )
    mode.add_argument(
        "--sweep",
        nargs="+",
        action="extend",
        metavar="NAME=A,B",
        help=f"play each combination of these values, up to {MOST_COMBINATIONS}, as a run",
    )
    mode.add_argument("--rescore", nargs="+", metavar="RUN", help="score runs with today's scorer")
    mode.add_argument(
        "--debug",
        action="store_true",
        help="play one case with live stderr and no limits, and save the solver's stdin",
    )
    add_measure_option(parser)
    add_table_options(parser)
    add_batch_options(parser)


def main(args: argparse.Namespace) -> int:
    bench, options = bench_from(args), options_from(args)
    if args.both and args.vs is None:
        raise UserError("--both goes with --vs")
    if args.rescore:
        if args.comment:
            raise UserError("--rescore keeps a run's comment; `ahc022 show RUN -c TEXT` changes it")
        return _show_rescored(bench.rescore(args.rescore, name=args.name, **options), args)
    if args.debug:
        return _debug(bench.request(**options), args)
    new: Any = {"name": args.name, "comment": args.comment, **options}
    if args.sweep:
        with _live(SweepRows, args) as rows:
            sweep = bench.sweep(_choices(args.sweep), listener=rows, **new)
        return _show_sweep(sweep, args)
    if args.vs is not None:
        with _live(RaceRows, args) as rows:
            race = bench.race(args.vs, both=args.both, listener=rows, **new)
        return _show_run(bench.index(args.measure).table(race.name), race, args)
    if args.resume:
        _check_same_words(bench, args)
        with _live(RunRows, args) as rows:
            result = bench.resume(args.resume, listener=rows, **options)
    elif len(set(args.time_scale or ())) > 1:
        with _live(ScaleRows, args) as rows:
            found = bench.time_gain(args.time_scale, listener=rows, **new)
        return _show_time_gain(found, args)
    else:
        with _live(RunRows, args) as rows:
            result = bench.run(listener=rows, **new)
    return _show_run(result.games, None, args)


def _check_same_words(bench: Workbench, args: argparse.Namespace) -> None:
    """Beside --resume, a name or a comment may be repeated, but not changed."""
    if args.name is not None or args.comment:
        run = bench.index().find(args.resume)
        if args.name not in (None, run.name):
            raise UserError(f"--resume cannot change the name of run {run.name}")
        if args.comment not in ("", run.info.comment):
            raise UserError("--resume cannot change a comment; `ahc022 show RUN -c TEXT` does")


def _split_at_commas(text: str) -> list[str]:
    parts: list[str] = []
    for part in text.split(","):
        is_open = parts and parts[-1].count("(") > parts[-1].count(")")
        parts.append(f"{parts.pop()},{part}" if is_open else part)
    return parts


def _choices(words: Sequence[str]) -> dict[str, list[str]]:
    """The values in `T=1,2 K=3,5`. Spaces may stand around `=` and the commas.

    A formula in quotes may have spaces too, and commas inside its parentheses.
    """
    choices: dict[str, list[str]] = {}
    words = [re.sub(r"\s+(?=[-+*/%^()])|(?<=[-+*/%^(])\s+(?!\s*\w+\s*=)", "", w) for w in words]
    for word in re.sub(r"\s*([=,])\s*", r"\1", " ".join(words).replace("，", ",")).split():
        name, _, listed = word.partition("=")
        values = list(dict.fromkeys(filter(None, _split_at_commas(listed))))
        if not (name and values):
            raise UserError(
                f"--sweep takes NAME=VALUE,VALUE,..., got {word!r}; a command goes after --"
            )
        if "=" in listed:
            raise UserError(f"--sweep takes a space, and no comma, between parameters: {word!r}")
        if name in choices:
            raise UserError(f"--sweep names {name} twice; list its values once, with commas")
        choices[name] = values
    return choices


@contextmanager
def _live(kind: type[LiveRows], args: argparse.Namespace) -> Iterator[LiveRows]:
    """Print a row for each case. If the games are stopped, say how to continue."""
    rows = kind(sys.stderr if args.json else sys.stdout)
    try:
        with rows:
            yield rows
    except BaseException:
        if rows.runs:
            first, last = rows.runs[0], rows.runs[-1]
            saved = first.name if first is last else f"{first.name} to {last.name}"
            said = f"no verdict. The games so far are in {saved}. To play the rest of a run"
            if isinstance(rows, RunRows):
                finished = len(open_run(first.path).cases)
                said = f"{finished} of {len(first.plan)} cases saved. To go on"
            print(f"Stopped with {said}: {resume_command(first.name, args)}", file=sys.stderr)
        raise


def _show_run(games: CaseTable, race: Race | None, args: argparse.Namespace) -> int:
    run = games.run
    if args.json:
        told = {key: value for key, value in run.info.to_json().items() if key in INFO_IN_JSON}
        told |= summary_json(games) | ({"race": race.summary()} if race else {})
        show_json({"name": run.name, "cases": case_rows(games)} | told)
        return int(games.failed > 0)
    *tables, ending = run_summary(games, race_verdict(race) if race else [])
    advice = []
    if games.failed:
        seed = str(games["seed"][~games.ok][0])
        case = shlex.join([run.name, "--seed", seed, *results_words(args)])
        advice.append(f"To read a failed case's output and stderr: ahc022 show {case}")
        if run.problem.has_pictures:
            advice.append(f"To draw the game until it failed: ahc022 vis --run {case}")
    if len(games) < run.info.planned:
        advice.append(f"To play the rest: {resume_command(run.name, args)}")
    print()
    last = [ending, [Line(text) for text in advice]]
    show(*tables, *(last[::-1] if race else last))  # a race ends with its verdict
    return int(games.failed > 0)


def _show_sweep(sweep: Sweep, args: argparse.Namespace) -> int:
    if args.json:
        told = {"best": sweep.best, "measure": sweep.tally.scale.measure}
        show_json(told | {"sweep": sweep.rows(), "games": sweep.turns.batch.started})
    else:
        print()
        show(sweep_table(sweep))
    return int(any(result.failed for result in sweep.results()))


def _show_time_gain(found: TimeGain, args: argparse.Namespace) -> int:
    if args.json:
        show_json(found.summary())
    else:
        print()
        show(*time_gain_report(found))
    return int(found.failed > 0)


def _show_rescored(results: Sequence[Rescored], args: argparse.Namespace) -> int:
    if args.json:
        show_json({"rescored": [each._asdict() for each in results]})
    for run, name, changed in () if args.json else results:
        if name == run:
            print(f"Run {run} gets the same scores today, so it can be compared with new runs.")
        else:
            print(f"Stored {name}: the scores of {run} changed on {counted(changed, 'case')}.")
    return 0


def _debug(request: Request, args: argparse.Namespace) -> int:
    if args.json:
        raise UserError("--debug stores no run, so it has no --json")
    game = DebugGame(request)
    try:
        outcome = game.play()
    finally:
        print(f"Replay it, alone or under a debugger: {game.replay_command}", file=sys.stderr)
    if request.problem.has_pictures:
        files = shlex.join(map(str, [game.given, game.written]))
        print(f"Draw it: ahc022 vis {files}", file=sys.stderr)
    rows = RowFormat(request.problem, request.cases, {}, WIDTH)
    print(rows.header(), rows.row(1, game.case, outcome) + note(outcome), sep="\n")
    return int(outcome.status != "AC")
