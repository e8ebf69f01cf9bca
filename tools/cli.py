"""The `ahc022` command.

A command is a module with `configure(parser)` and `main(args) -> int`; its docstring is its help.
Only the chosen command is imported, which keeps start-up short.
"""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from ahc022.solver.errors import UserError

COMMANDS = {
    "solve": ("tester.commands.solve", "play one game on stdin and stdout"),
    "bundle": ("bundler.command", "write the one-file submission"),
    "gen": ("tester.commands.gen", "write input files, as the official generator does"),
    "judge": ("tester.commands.judge", "judge one game, as the official tester does"),
    "init": ("tester.commands.init", "write a settings file for your own solver"),
    "run": ("tester.commands.run", "score a solver on many cases"),
    "list": ("tester.commands.scoreboard", "show a scoreboard of the stored runs"),
    "show": ("tester.commands.show", "look into one run"),
    "compare": ("tester.commands.compare", "say whether one run is really better than another"),
    "source": ("tester.commands.source", "restore or diff the source of stored runs"),
    "remove": ("tester.commands.remove", "delete stored runs"),
    "tune": ("tester.commands.tune", "search for better parameters"),
    "rate": ("tester.commands.rate", "rate runs and cases"),
    "recommend": ("tester.commands.recommend", "pick the seeds worth running"),
    "vis": ("visualizer.commands.vis", "draw one game"),
    "report": ("visualizer.commands.report", "chart runs or a study"),
}


class ShowVersion(argparse.Action):
    """argparse's own action would look the version up at every start."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        print("ahc022", import_module("importlib.metadata").version("ahc022"))
        parser.exit()


def build_parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ahc022",
        description="Solve, test, tune and visualize AtCoder Heuristic Contest 022.",
        epilog="`ahc022 COMMAND --help` describes a command.",
    )
    parser.add_argument("--version", action=ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, (module_name, summary) in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        if name == chosen:
            module = import_module(f"ahc022.{module_name}")
            command.description = module.__doc__
            command.set_defaults(main=module.main, usage_error=command.error)
            module.configure(command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    # Our matrices are small, and parallel work is by process. Set before numpy loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        args, unknown = build_parser(words[0]).parse_known_args(words)
        if unknown:
            args.usage_error(f"unrecognized arguments: {' '.join(unknown)}")
        status: int = args.main(args)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (UserError, OSError) as error:
        named = (
            isinstance(error, OSError) and error.filename and f"{error.filename}: {error.strerror}"
        )
        print(f"ahc022: {named or error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return status
