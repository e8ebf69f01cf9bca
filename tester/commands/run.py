"""Score a solver on many cases, and store the run.

    ahc022 run                                   the solver that ahc022.toml names
    ahc022 run --seeds 0-99 --name v2 -- ./a.out any solver
    ahc022 run --seeds 0-999 --only M=1-9        those with these values of a feature
    ahc022 run --seeds 7 --debug -- ./a.out      one case, ready for a debugger
    ahc022 run --vs best                         race a stored run, until it is clear who wins
    ahc022 run --sweep T=1,2,4 K=3,5             each combination, dropping the clear losers
    ahc022 run --resume v2                       the cases that a stopped run lacks
    ahc022 run --rescore v1 v2                   stored outputs, under today's scorer

A command gets each parameter as an environment variable, and in place of {NAME} in its arguments.
The exit code is 1 if any case failed.
"""

import argparse
import shlex
import sys
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.solver.table import values_for
from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.batch import recording
from ahc022.tester.batch.cargo import prebuilt
from ahc022.tester.batch.debug import DebugGame
from ahc022.tester.batch.judging import check_resume, settle
from ahc022.tester.batch.runner import BatchRunner
from ahc022.tester.batch.setup import Job, current
from ahc022.tester.batch.stored import mend_inputs, solver_of
from ahc022.tester.commands import racing
from ahc022.tester.commands.options.batch import (
    add_batch_options,
    cases_from,
    setup_for,
    setup_from,
    solver_from,
    start_table,
)
from ahc022.tester.commands.options.common import add_table_options, results_words, resume_command
from ahc022.tester.commands.options.contest import Contest, contest_from
from ahc022.tester.commands.options.reading import add_measure_option
from ahc022.tester.commands.rescore import rescore
from ahc022.tester.core.solver import Solver
from ahc022.tester.racing.combinations import MOST_COMBINATIONS
from ahc022.tester.racing.race import Race
from ahc022.tester.store.folder import Store
from ahc022.tester.store.layout import DEBUG
from ahc022.tester.store.run import Run
from ahc022.tester.store.writer import RunWriter
from ahc022.tester.views import progress, text
from ahc022.tester.views.racing import race_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--name", help="the run's name (default: the date and time)")
    parser.add_argument("-c", "--comment", default="", help="a note to keep with the run")
    parser.add_argument("--json", action="store_true", help="print only JSON on stdout")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--resume", metavar="NAME", help="play the rest of a stopped run")
    mode.add_argument(
        "--vs",
        metavar="RUN",
        help="take turns with that run's solver, on its cases, and stop once the answer is known",
    )
    mode.add_argument(
        "--sweep",
        nargs="+",
        action="extend",
        metavar="NAME=A,B",
        help=f"play each combination of these values, up to {MOST_COMBINATIONS}, as a run",
    )
    mode.add_argument(
        "--rescore",
        nargs="+",
        metavar="RUN",
        help="score stored runs with today's scorer",
    )
    mode.add_argument(
        "--debug",
        action="store_true",
        help="play one case with live stderr and no limits, and save the solver's stdin",
    )
    add_measure_option(parser)
    add_table_options(parser)
    add_batch_options(parser)


def main(args: argparse.Namespace) -> int:
    contest = contest_from(args)
    if args.rescore:
        return rescore(args, contest)
    if args.debug:
        return _debug(args, contest)
    if args.sweep:
        return racing.sweep(args, contest)
    if args.vs is not None:
        name, race = racing.race(args, contest)
    else:
        name, race = _resume(args, contest) if args.resume else _start(args, contest), None
    run = contest.store.open(name)
    _report(contest.store, name, args, race)
    failed = run.cases["seed"][run.cases["status"] != "AC"]
    if failed.size and not args.json:
        _suggest(run, failed[0], args)
    return int(failed.size > 0)


def _start(args: argparse.Namespace, contest: Contest) -> str:
    if args.name is not None:
        contest.store.check_free(args.name)
    setup, solver = setup_from(args, contest), solver_from(args, contest)
    plan, table = cases_from(args, contest), start_table(args, contest.settings, solver)
    values_for(table, plan[0].features)  # refuses a rule for a feature that cases lack
    entrant = current(solver, setup, table, contest.settings.keys.params)
    with BatchRunner(setup, [entrant]) as runner:
        judging = settle(runner, contest.store, len(plan))
        with recording.start(
            contest.store, args.name, setup, entrant, plan, table, args.comment, judging
        ) as writer:
            _play(runner, writer, contest.store, args)
    return writer.run.name


def _resume(args: argparse.Namespace, contest: Contest) -> str:
    contest.store.mend(args.resume)
    with RunWriter(RunIndex(contest.store).find(args.resume).path, contest.for_resume) as writer:
        run = writer.run
        setup = setup_for(args, contest, run.problem, recording.limits_of(run))
        solver = solver_of(run, setup.problem, contest.home_of(run))
        _check_same_request(args, contest, run, solver)
        mend_inputs(run, solver.project.inputs or contest.settings.inputs)
        if run.lacking:
            with BatchRunner(setup, [recording.stored_entrant(run, solver, setup)]) as runner:
                check_resume(runner, run)
                _play(runner, writer, contest.store, args)
    return run.name


def _play(runner: BatchRunner, writer: RunWriter, store: Store, args: argparse.Namespace) -> None:
    run = writer.run
    out = sys.stderr if args.json else sys.stdout
    best = RunIndex(store).best_scores(run.problem, run.judging)
    table = progress.Table(run.problem, run.plan, best, text.width_of(out))
    if len(run.cases):
        table.count_earlier(RunIndex(store).table(run.name).relative)
    done = len(run.plan) - len(run.lacking)
    try:
        progress.follow(recording.play_rest(runner, writer), table, done, len(run.plan), out)
    except BaseException:
        resume = resume_command(run.name, args)
        saved = len(Run(run.path).cases)
        print(
            f"Stopped with {saved} of {len(run.plan)} cases saved. To go on: {resume}",
            file=sys.stderr,
        )
        raise


def _debug(args: argparse.Namespace, contest: Contest) -> int:
    setup, solver = setup_from(args, contest), solver_from(args, contest)
    plan, start = cases_from(args, contest), start_table(args, contest.settings, solver)
    if args.json:
        raise UserError("--debug stores no run, so it has no --json")
    if len(plan) != 1:
        raise UserError(f"--debug plays one case, not {len(plan)}: name it, as in --seeds 7")
    entrant = current(solver, setup, start, contest.settings.keys.params)
    game = DebugGame(setup, entrant, Job(plan[0], start), contest.store.root / DEBUG)
    try:
        outcome = game.play()
    finally:
        print(f"Replay it, alone or under a debugger: {game.replay_command}", file=sys.stderr)
    if setup.problem.painter:
        print(
            f"Draw it: ahc022 vis {shlex.join(map(str, [game.given, game.written]))}",
            file=sys.stderr,
        )
    table = progress.Table(setup.problem, plan, {}, text.WIDTH)
    progress.follow([(plan[0], outcome)], table, 0, 1, sys.stdout)
    return int(outcome.status != "AC")


def _check_same_request(
    args: argparse.Namespace, contest: Contest, run: Run, solver: Solver
) -> None:
    """The first command line may be repeated beside --resume, but not changed."""
    info = run.info
    differs = {
        "name": args.name not in (None, run.name),
        "command": prebuilt(args.command, Path.cwd()).words != solver.command
        and any((args.command, args.ours, args.warm)),
        "time limit": args.time_limit not in (None, info.time_limit),
        "memory limit": args.memory_limit and args.memory_limit * 2**20 != info.memory_limit,
    }
    if args.set or args.params:
        table = start_table(args, contest.settings, solver)
        differs["parameters"] = tuple(table) != info.params
    if args.seeds or args.inputs or args.only or args.fix:
        asked = [case.identity for case in cases_from(args, contest)]
        differs["cases"] = asked != [case.identity for case in run.plan]
    for what, different in differs.items():
        if different:
            raise UserError(f"--resume cannot change the {what} of run {run.name}")


def _suggest(run: Run, seed: int, args: argparse.Namespace) -> None:
    case = shlex.join([run.name, "--seed", str(seed), *results_words(args)])
    print(f"\nTo read a failed case's output and stderr: ahc022 show {case}")
    if run.problem.painter:
        print(f"To draw it up to the fault: ahc022 vis --run {case}")


def _report(store: Store, name: str, args: argparse.Namespace, race: Race | None) -> None:
    from ahc022.tester.views import cases, summary

    run_index = RunIndex(store, measure=args.measure)
    if not args.json:
        print()
        summary.print_summary(run_index, name, racing.closing(race, name, args) if race else None)
        return
    games = run_index.table(name)
    info = games.run.info.to_json()
    told = {
        key: info[key] for key in ("started", "command", "params", "comment", "commit", "version")
    }
    told |= summary.summary_json(games) | ({"race": race_json(race)} if race else {})
    text.show_json({"name": name, "cases": cases.case_rows(games)} | told)
