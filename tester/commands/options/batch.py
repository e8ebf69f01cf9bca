"""The command-line options that `run` and `tune` share, laid over the settings file."""

import argparse
import math
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule
from ahc022.tester.batch.cargo import prebuilt
from ahc022.tester.batch.command_solver import CommandSolver
from ahc022.tester.batch.selection import select
from ahc022.tester.batch.setup import Setup
from ahc022.tester.batch.workers import core_count
from ahc022.tester.commands.options.common import add_results_options, table_from
from ahc022.tester.commands.options.contest import Contest
from ahc022.tester.core.case import Case
from ahc022.tester.core.game import Limits
from ahc022.tester.core.problem import Problem
from ahc022.tester.core.solver import Project, Solver
from ahc022.tester.settings import Settings
from ahc022.tester.store.snapshot import FileStore

MAX_JOBS = 512


def add_batch_options(parser: argparse.ArgumentParser) -> None:
    cases = parser.add_argument_group("cases").add_argument
    cases(
        "--seeds",
        metavar="SPEC",
        help="0-99, or 1,5,8, or a file; AHC022 also has quick, tuning, validation and system",
    )
    cases("--in", dest="inputs", type=Path, metavar="DIR", help="input files; --seeds picks some")
    cases(
        "--only",
        action="append",
        default=[],
        metavar="NAME=1-9",
        help="keep the cases with these values",
    )
    cases(
        "--fix",
        action="append",
        default=[],
        metavar="NAME=25",
        help="generate the cases with this value of a feature",
    )
    how = parser.add_argument_group("playing").add_argument
    how("-j", "--jobs", type=int, metavar="N", help="cases at a time (default: one for each core)")
    how("--time-limit", type=float, metavar="SECONDS", help="for each case (default: time_limit)")
    how("--memory-limit", type=float, metavar="MIB", help="for each case (default: 1024)")
    how("--cluster", default="", metavar="ADDRESS", help="play on this Dask scheduler's workers")
    how("--no-build", action="store_true", help="skip the settings file's build command")
    how("--ours", action="store_true", help="play our AHC022 solver, not the command")
    how("--warm", action="store_true", help="play that solver inside the workers, without pipes")
    add_results_options(parser)
    parser.add_argument("command", nargs="*", metavar="-- CMD", help="any solver's command")


def solver_from(args: argparse.Namespace, contest: Contest, warm: bool = False) -> Solver:
    """`warm` plays a built-in solver inside the workers, whatever the options say."""
    settings, problem = contest.settings, contest.problem
    ours = args.ours or args.warm
    if ours and args.command:
        raise UserError("--ours and --warm play our solver, so they take no command")
    if command := () if ours else tuple(args.command) or settings.command:
        folder = Path.cwd() if args.command else contest.home
        command, builds = prebuilt(command, folder)
        project = Project(
            home=contest.home,
            folder=folder,
            cargo_builds=(*builds, *problem.cargo_builds),
            build="" if args.no_build else settings.build,
            sources=settings.keys.sources,
            data=settings.keys.data,
            inputs=inputs.resolve() if (inputs := args.inputs or settings.inputs) else None,
        )
        return CommandSolver(command, project)
    if solver := problem.own_solver(warm or args.warm):
        return solver
    raise UserError(f"{problem.name} has no built-in solver: give a command, or set `command`")


def setup_from(args: argparse.Namespace, contest: Contest) -> Setup:
    keys, usual = contest.settings.keys, contest.problem.limits
    seconds = _positive("--time-limit", args.time_limit, keys.time_limit or usual.seconds)
    memory = _positive(
        "--memory-limit", args.memory_limit, keys.memory_limit or usual.memory / 2**20
    )
    return setup_for(args, contest, contest.problem, Limits(seconds, memory * 2**20))


def setup_for(
    args: argparse.Namespace, contest: Contest, problem: Problem, limits: Limits
) -> Setup:
    """With a problem and limits that need not be the settings file's, such as a stored run's."""
    jobs = jobs_from(args, contest.settings)
    return Setup(problem, limits, FileStore(contest.store.root), jobs, args.cluster)


def start_table(args: argparse.Namespace, settings: Settings, solver: Solver) -> list[Rule]:
    """[set], then `params_file`, then --params, then --set."""
    defaults = settings.table() if settings.describes(solver.command) else []
    return solver.checked([rule for rule in (*defaults, *table_from(args)) if rule.values])


def jobs_from(args: argparse.Namespace, settings: Settings) -> int:
    jobs = settings.keys.jobs if args.jobs is None else args.jobs
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise UserError(f"the number of jobs must be from 1 to {MAX_JOBS}, got {jobs}")
    return jobs or core_count()


def cases_from(args: argparse.Namespace, contest: Contest) -> list[Case]:
    """Cases named on the command line replace the settings file's.

    Seeds go to the problem's generator if it has one, and otherwise pick files of `inputs`.
    """
    settings, spec, folder = contest.settings, args.seeds, args.inputs
    if spec is None and folder is None:
        spec, folder = settings.seeds, contest.inputs
    elif not contest.problem.generator:
        folder = folder or settings.inputs
    return select(contest.problem, spec, folder, args.only, args.fix)


def _positive(option: str, given: float | None, default: float) -> float:
    if given is not None and not 0 < given < math.inf:
        raise UserError(f"{option} must be a positive number, got {given:g}")
    return given or default
