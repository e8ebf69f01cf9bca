"""The command-line options that `run` and `tune` share, laid over the settings file."""

import argparse
import math
from pathlib import Path

from joblib import cpu_count

from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule
from ahc022.tester.batch.setup import Setup
from ahc022.tester.config import Config, add_results_options
from ahc022.tester.instances import Instance
from ahc022.tester.options import table_from
from ahc022.tester.process.supervisor import Limits
from ahc022.tester.selection import select

MAX_JOBS = 512


def add_batch_options(parser: argparse.ArgumentParser) -> None:
    cases = parser.add_argument_group("cases").add_argument
    cases(
        "--seeds",
        metavar="SPEC",
        help="0-99, or 1,5,8, or a file, or a list: quick, tuning, validation, system",
    )
    cases("--in", dest="inputs", type=Path, metavar="DIR", help="input files; --seeds picks some")
    cases(
        "--only",
        action="append",
        default=[],
        metavar="S=1-9",
        help="keep the cases with these values",
    )
    cases(
        "--fix",
        action="append",
        default=[],
        metavar="S=25",
        help="generate the cases with this L, N or S",
    )
    how = parser.add_argument_group("playing").add_argument
    how("-j", "--jobs", type=int, metavar="N", help="cases at a time (default: one for each core)")
    how("--time-limit", type=float, metavar="SECONDS", help="for each case (default: 4)")
    how("--memory-limit", type=float, metavar="MIB", help="for each case (default: 1024)")
    how("--cluster", default="", metavar="ADDRESS", help="play on this Dask scheduler's workers")
    how("--no-build", action="store_true", help="skip the settings file's build command")
    how("--ours", action="store_true", help="play our solver, whatever the settings file names")
    how("--warm", action="store_true", help="play our solver inside the workers, without pipes")
    add_results_options(parser)
    parser.add_argument("command", nargs="*", metavar="-- CMD", help="any solver's command")


def setup_from(args: argparse.Namespace, config: Config) -> Setup:
    ours = args.ours or args.warm
    if ours and args.command:
        raise UserError("--ours and --warm play our solver, so they take no command")
    command = () if ours else tuple(args.command) or config.command
    if not (command or config.problem.builtin):
        raise UserError(f"our solver plays only AHC022: give a command for {config.problem.name}")
    seconds = _positive("--time-limit", args.time_limit, config.time_limit)
    memory = _positive("--memory-limit", args.memory_limit, config.memory_limit)
    home = config.folder.absolute()
    return Setup(
        problem=config.problem,
        command=command,
        warm=args.warm,
        build=config.build if command and not args.no_build else "",
        folder=Path.cwd() if args.command else home,
        home=home,
        sources=config.sources,
        data=config.data,
        limits=Limits(seconds, memory * 2**20),
        jobs=jobs_from(args, config),
        cluster=args.cluster,
    )


def start_table(args: argparse.Namespace, config: Config, setup: Setup) -> list[Rule]:
    """[set], then --params, then --set. Our solver's values are checked."""
    defaults = config.values if config.describes(setup.command) else {}
    table = [rule for rule in (Rule(defaults), *table_from(args)) if rule.values]
    if setup.command:
        return table
    from ahc022.solver.settings import checked  # our solver is slow to import

    return checked(table)


def jobs_from(args: argparse.Namespace, config: Config) -> int:
    jobs = config.jobs if args.jobs is None else args.jobs
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise UserError(f"the number of jobs must be from 1 to {MAX_JOBS}, got {jobs}")
    return jobs or cpu_count()


def instances_from(
    args: argparse.Namespace, config: Config, default: str = "quick"
) -> list[Instance]:
    """Cases named on the command line replace the settings file's."""
    spec, folder = args.seeds, args.inputs
    if spec is None and folder is None:
        spec, folder = config.seeds, config.inputs
    elif not config.problem.builtin:
        folder = folder or config.inputs
    if spec is None and folder is None:
        spec = default
    return select(config.problem, spec, folder, args.only, args.fix)


def _positive(option: str, given: float | None, default: float) -> float:
    if given is not None and not 0 < given < math.inf:
        raise UserError(f"{option} must be a positive number, got {given:g}")
    return given or default
