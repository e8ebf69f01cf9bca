"""The options of the commands that use the workbench, and what they are turned into."""

import argparse
import logging
import shlex
import signal
import sys
from functools import cache
from pathlib import Path
from typing import Any

from ahc022.cli.common import positive_number
from ahc022.solver.table import parse_assignments
from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.core.notices import log
from ahc022.tester.core.output import Output
from ahc022.tester.core.problem import MEASURES
from ahc022.tester.core.text import half_width
from ahc022.tester.play.request import Options
from ahc022.tester.settings import find_settings
from ahc022.tester.workbench import Workbench

# Every page of ours has had this line, and a contest's own vis.html has not.
PAGE_MARK = b"""<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-"""


@cache
def ahc022_group(parser: argparse.ArgumentParser) -> "argparse._ArgumentGroup":
    """The heading in a command's help for the options that other contests do not need."""
    return parser.add_argument_group("only for AHC022")


def add_index_options(parser: argparse.ArgumentParser, measure: bool = True) -> None:
    add_results_options(parser)
    if measure:
        add_measure_option(parser)
    add_against_option(parser)
    parser.add_argument("--json", action="store_true", help="print JSON instead of tables")


def add_measure_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--measure",
        choices=MEASURES,
        type=str.lower,
        help="how the contest adds up its cases (default: `measure` in the settings, or relative)",
    )


def add_against_option(parser: argparse.ArgumentParser) -> None:
    ahc022_group(parser).add_argument(
        "--against",
        choices=("contest", "best"),
        type=str.lower,
        help="what a relative score divides by: the estimated best score in the contest (the "
        "default), or the best stored score on each case",
    )


def add_where_option(parser: argparse.ArgumentParser, when: str = "") -> None:
    parser.add_argument(
        "--where",
        "--only",
        action="append",
        default=[],
        metavar="CONDITION",
        help=f"{when}keep only some cases, as in seed=0-9, 'seconds>1.5' or 'status!=AC'; takes "
        "features and formulas too, and may be repeated",
    )


def add_run_argument(parser: argparse.ArgumentParser) -> None:
    text = "a run's name, best, pinned, or latest (the default)"
    parser.add_argument("run", nargs="?", default="latest", help=text)


def add_by_option(parser: argparse.ArgumentParser, words: str) -> None:
    parser.add_argument(
        "--by", action="append", default=[], metavar="COLUMN", help=f"{words}; may be repeated"
    )


def add_threshold_option(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--threshold",
        type=positive_number,
        metavar="X",
        help=f"the relative score that solves a case (default: {default})",
    )


def add_output_option(parser: argparse.ArgumentParser, default: str, *suffixes: str) -> None:
    """Add -o. Other suffixes are refused, so that a typing slip cannot overwrite an input."""
    wanted = " or ".join(suffixes)

    def path(text: str) -> Path:
        if Path(text).suffix.lower() not in suffixes:
            raise argparse.ArgumentTypeError(f"the name must end in {wanted}, got {text!r}")
        return Path(text)

    parser.add_argument(
        "-o",
        "--output",
        type=path,
        default=default,
        metavar="FILE",
        help=f"the {wanted} file to write (default: {default})",
    )
    add_force_option(parser)


def checked_output(command: str, args: argparse.Namespace) -> Output:
    output = Output(command, args.force, lambda start: PAGE_MARK in start[:1000])
    output.check(args.output)
    return output


def add_results_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--results", type=Path, metavar="DIR", help="the folder of stored runs (usually results)"
    )
    add_config_option(parser)


def add_config_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--config",
        type=Path,
        metavar="FILE",
        help="the settings file (default: ahc022.toml, in this folder or one above it)",
    )


def add_force_option(parser: argparse.ArgumentParser) -> None:
    """Add --force, which every command that writes a file has; see `core.output`."""
    parser.add_argument(
        "--force", action="store_true", help="also replace a file that this command did not write"
    )


def results_words(args: argparse.Namespace) -> list[str]:
    """The options that a suggested command needs in order to find the same runs."""
    given = {"--results": args.results, "--config": args.config}
    return [word for option, path in given.items() if path for word in (option, str(path))]


def resume_command(name: str, args: argparse.Namespace) -> str:
    return shlex.join(["ahc022", "run", "--resume", name, *results_words(args)])


def add_batch_options(parser: argparse.ArgumentParser) -> None:
    cases = parser.add_argument_group("cases").add_argument
    cases("--seeds", metavar="SPEC", help="a range such as 0-99, a list such as 1,5,8, or a file")
    cases(
        "--in", dest="inputs", type=Path, metavar="DIR", help="play the input files in this folder"
    )
    many: dict[str, Any] = {"action": "append", "default": []}
    cases("--only", "--where", **many, metavar="CONDITION", help="keep only some, as in N=1-9")
    cases("--fix", **many, metavar="NAME=25", help="generate them with this value of a feature")
    how = parser.add_argument_group("playing").add_argument
    how("-j", "--jobs", type=int, metavar="N", help="cases at a time (default: one for each core)")
    how("--time-limit", type=float, metavar="SECONDS", help="the limit for each case")
    how(
        "--time-scale",
        type=_numbers,
        metavar="X",
        help="give an unchanged solver X times the time; `run` takes several, as in 0.25,1,4",
    )
    how("--memory-limit", type=float, metavar="MIB", help="the limit for each case")
    how("--cluster", default="", metavar="ADDRESS", help="play on this Dask scheduler's workers")
    how("--no-build", dest="build", action="store_false", help="do not run the build command")
    ours = ahc022_group(parser)
    ours.description = (
        "--seeds also takes the lists quick, tuning, validation and system.\n"
        "`ahc022 solve --help` lists the parameters of our solver."
    )
    ours.add_argument("--ours", action="store_true", help="play our solver, not your command")
    ours.add_argument("--warm", action="store_true", help="the same, inside the workers: faster")
    add_results_options(parser)
    parser.add_argument("command", nargs="*", metavar="-- CMD", help="any solver's command")


def _numbers(text: str) -> list[float]:
    try:
        return [float(word) for word in half_width(text).replace(",", " ").split() or [""]]
    except ValueError:
        message = f"expected numbers such as 0.25,1,4, got {text!r}"
        raise argparse.ArgumentTypeError(message) from None


class PrintNotice(logging.Handler):
    """Prints a notice on the current stderr, which a progress bar may have replaced."""

    def emit(self, record: logging.LogRecord) -> None:
        start = "ahc022: " if record.levelno >= logging.ERROR else ""
        print(start + record.getMessage(), file=sys.stderr, flush=True)


log.setLevel(logging.INFO)
log.addHandler(PrintNotice())


def bench_from(args: argparse.Namespace) -> Workbench:
    return Workbench(find_settings(args.config), getattr(args, "results", None))


def index_from(args: argparse.Namespace) -> RunIndex:
    return bench_from(args).index(getattr(args, "measure", None), args.against)


def options_from(args: argparse.Namespace) -> Options:
    """The library's options. It also makes SIGTERM and SIGHUP let a batch clean up."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    options: Any = {k: v for k, v in vars(args).items() if k in Options.__optional_keys__}
    return options | {"params": parse_assignments(args.set).values, "folder": Path.cwd()}
