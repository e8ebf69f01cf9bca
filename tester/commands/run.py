"""Score a solver on many cases, and store the run.

    ahc022 run                                   our solver, or the one in ahc022.toml
    ahc022 run --seeds 0-99 --name v2 -- ./a.out any solver
    ahc022 run --seeds system --only S=1-9       part of a list
    ahc022 run --seeds 7 --debug -- ./a.out      one case, ready for a debugger
    ahc022 run --resume v2                       the cases that a stopped run lacks

A command gets each parameter as an environment variable, and in place of {NAME} in its arguments.
The exit code is 1 if any case failed.
"""

import argparse
import shlex
import sys
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.solver.table import values_for
from ahc022.tester import config as settings
from ahc022.tester.analysis.library import Library
from ahc022.tester.batch import progress, recording
from ahc022.tester.batch.debug import debug_case
from ahc022.tester.batch.options import (
    add_batch_options,
    instances_from,
    jobs_from,
    setup_from,
    start_table,
)
from ahc022.tester.batch.player import Player
from ahc022.tester.batch.setup import Job, Setup
from ahc022.tester.config import Config
from ahc022.tester.options import add_table_options
from ahc022.tester.store.folder import Store
from ahc022.tester.store.layout import DEBUG
from ahc022.tester.store.run import Run
from ahc022.tester.store.writer import RunWriter
from ahc022.tester.views import text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--name", help="the run's name (default: the date and time)")
    parser.add_argument("-c", "--comment", default="", help="a note to keep with the run")
    parser.add_argument("--json", action="store_true", help="print only JSON on stdout")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--resume", metavar="NAME", help="play the rest of a stopped run")
    mode.add_argument(
        "--debug",
        action="store_true",
        help="play one case with live stderr and no limits, and save the solver's stdin",
    )
    add_table_options(parser)
    add_batch_options(parser)


def main(args: argparse.Namespace) -> int:
    config = settings.load(args.config)
    store = Store(args.results or config.results)
    if args.debug:
        return _debug(args, config, store)
    if args.resume:
        with RunWriter(Library(store.root).find(args.resume).path) as writer:
            _check_same_request(args, config, writer.run)
            if len(writer.run.cases) < writer.run.info.planned:
                with recording.same_player(
                    writer.run, jobs_from(args, config), args.cluster
                ) as player:
                    _play(player, writer, args)
    else:
        if args.name is not None:
            store.check_free(args.name)
        setup, plan = setup_from(args, config), instances_from(args, config)
        table = start_table(args, config, setup)
        values_for(table, plan[0].features)  # refuses a rule for a feature that cases lack
        with (
            Player(setup) as player,
            recording.start(store, args.name, player, plan, table, args.comment) as writer,
        ):
            _play(player, writer, args)
    run = store.open(writer.run.name)
    _report(store.root, run.name, args.json)
    failed = run.cases["seed"][run.cases["status"] != "AC"]
    if failed.size and not args.json:
        _suggest(run, failed[0], args)
    return int(failed.size > 0)


def _play(player: Player, writer: RunWriter, args: argparse.Namespace) -> None:
    run = writer.run
    out = sys.stderr if args.json else sys.stdout
    best = Library(run.path.parent).best_scores(run.problem)
    table = progress.Table(run.problem, run.plan, best, text.width_of(out))
    try:
        progress.follow(
            recording.play_rest(player, writer), table, len(run.cases), len(run.plan), out
        )
    except BaseException:
        resume = shlex.join(["ahc022", "run", "--resume", run.name, *settings.results_words(args)])
        saved = len(Run(run.path).cases)
        print(
            f"Stopped with {saved} of {len(run.plan)} cases saved. To go on: {resume}",
            file=sys.stderr,
        )
        raise


def _debug(args: argparse.Namespace, config: Config, store: Store) -> int:
    setup, plan = setup_from(args, config), instances_from(args, config)
    if args.json:
        raise UserError("--debug stores no run, so it has no --json")
    if len(plan) != 1:
        raise UserError(f"--debug plays one case, not {len(plan)}: name it, as in --seeds 7")
    outcome = debug_case(setup, Job(plan[0], start_table(args, config, setup)), store.root / DEBUG)
    table = progress.Table(setup.problem, plan, {}, text.WIDTH)
    progress.follow([(plan[0], outcome)], table, 0, 1, sys.stdout)
    return int(outcome.status != "AC")


def _check_same_request(args: argparse.Namespace, config: Config, run: Run) -> None:
    """The first command line may be repeated beside --resume, but not changed."""
    info = run.info
    differs = {
        "name": args.name not in (None, run.name),
        "command": tuple(args.command) != info.command
        and any((args.command, args.ours, args.warm)),
        "time limit": args.time_limit not in (None, info.time_limit),
        "memory limit": args.memory_limit and args.memory_limit * 2**20 != info.memory_limit,
    }
    if args.set or args.params:
        table = start_table(args, config, Setup(command=info.command))
        differs["parameters"] = tuple(table) != info.params
    if args.seeds or args.inputs or args.only or args.fix:
        asked = [instance.identity for instance in instances_from(args, config)]
        differs["cases"] = asked != [instance.identity for instance in run.plan]
    for what, different in differs.items():
        if different:
            raise UserError(f"--resume cannot change the {what} of run {run.name}")


def _suggest(run: Run, seed: int, args: argparse.Namespace) -> None:
    case = shlex.join([run.name, "--seed", str(seed), *settings.results_words(args)])
    print(f"\nTo read a failed case's output and stderr: ahc022 show {case}")
    if run.problem.builtin:
        print(f"To draw it up to the fault: ahc022 vis --run {case}")


def _report(results: Path, name: str, as_json: bool) -> None:
    from ahc022.tester.views import cases, summary

    if not as_json:
        print()
        summary.print_summary(results, name)
        return
    sheet = Library(results).sheet(name)
    info = sheet.run.info.to_json()
    told = {
        key: info[key] for key in ("started", "command", "params", "comment", "commit", "version")
    }
    text.show_json(
        {"name": name, "cases": cases.case_rows(sheet)} | told | summary.summary_json(sheet)
    )
