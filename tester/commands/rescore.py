"""`run --rescore`: stored runs under today's scorer or tester."""

import argparse
from contextlib import suppress
from itertools import count

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.batch import recording, rescoring
from ahc022.tester.batch.build import build_programs
from ahc022.tester.batch.command_solver import CommandSolver
from ahc022.tester.batch.judging import Judging, settle
from ahc022.tester.batch.runner import BatchRunner
from ahc022.tester.batch.setup import current
from ahc022.tester.batch.stored import entrant_of
from ahc022.tester.commands.options.batch import setup_for, setup_from
from ahc022.tester.commands.options.contest import Contest
from ahc022.tester.core.solver import Project
from ahc022.tester.store.run import Run
from ahc022.tester.views.text import counted, show_json


def rescore(args: argparse.Namespace, contest: Contest) -> int:
    run_index = RunIndex(contest.store)
    runs = list(dict.fromkeys(map(run_index.find, args.rescore)))
    _check_request(args, contest, runs)
    settings, setup = contest.settings, setup_from(args, contest)
    build = "" if args.no_build else settings.build  # which may also build the tool
    inputs = settings.inputs and settings.inputs.resolve()
    project = Project(contest.home, contest.home, build, inputs=inputs, writes_back=False)
    if not args.no_build:
        build_programs(setup.problem.cargo_builds)
    reports = []
    with BatchRunner(setup, [current(CommandSolver(("true",), project), setup)]) as runner:
        judging = settle(runner, contest.store, quiet=True)
        for run in runs:
            name, changed = _rescore(args, contest, runner, judging, run)
            reports.append({"run": run.name, "name": name, "changed": changed})
            if args.json:
                continue
            if name == run.name:
                print(f"Run {run.name} gets the same scores today, and compares with new runs.")
            else:
                print(f"Stored {name}, where {counted(changed, 'case')} of {run.name} changed.")
    if args.json:
        show_json({"rescored": reports})
    return 0


def _rescore(
    args: argparse.Namespace, contest: Contest, runner: BatchRunner, judging: Judging, run: Run
) -> tuple[str, int]:
    """The run that has today's scores, and how many of them changed."""
    verdicts, problem = rescoring.scored_again(runner, run), runner.setup.problem
    if not rescoring.count_changed(run, verdicts):
        run.note_agreement(judging.name, True)
        return run.name, 0
    name = args.name or _free_name(contest, run)
    stored, home = None, contest.home_of(run)
    with suppress(UserError):  # its outputs can be scored without its program
        needed = problem.interactive or run.lacking  # worth the build that format 1 may take
        stored = (recording.opponent if needed else entrant_of)(run, runner.setup, home)
    if problem.interactive and stored:  # it might answer otherwise to what today's tester says
        setup = setup_for(args, contest, problem, recording.limits_of(run))
        with (
            BatchRunner(setup, [runner.entrants[0], stored]) as both,
            rescoring.start_copy(contest.store, name, run, runner, judging, stored) as writer,
        ):
            rescoring.add_played(writer, run, both)
    else:
        if problem.interactive:
            rescoring.require_replayable(run, verdicts)
        with rescoring.start_copy(contest.store, name, run, runner, judging, stored) as writer:
            rescoring.add_verdicts(writer, run, verdicts)
    before, after = (
        set(each.cases[["index", "status", "score"]].tolist())
        for each in (run, contest.store.open(name))
    )
    return name, len(after - before)


def _check_request(args: argparse.Namespace, contest: Contest, runs: list[Run]) -> None:
    if args.command or args.set or args.params or args.seeds or args.inputs or args.only:
        raise UserError("--rescore scores stored outputs, so it takes no solver, values or cases")
    if args.name is not None:
        if len(runs) > 1:
            raise UserError("--name names one run; rescore the others apart, or leave it out")
        contest.store.check_free(args.name)
    problem = contest.problem
    for run in runs:
        if (run.info.problem["kind"], run.problem.maximize) != (problem.kind, problem.maximize):
            raise UserError(f"run {run.name} is of {run.problem.name}, not of this {problem.name}")


def _free_name(contest: Contest, run: Run) -> str:
    stem = f"{run.name.partition('-rescored')[0]}-rescored"
    names = (f"{stem}-{k}" if k > 1 else stem for k in count(1))
    return next(name for name in names if not (contest.store.root / name).exists())
