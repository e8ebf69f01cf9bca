"""Judge one game of AHC022, as the official tester does:

    ahc022 judge ./a.out < in/0000.txt > out.txt

The solver's output is copied to stdout. Its stderr is followed by the score and the costs, or by
one message if its output is illegal. As with the official tester, there is no time limit and the
exit code is 0 either way.
"""

import argparse
import resource
import sys
from contextlib import suppress

from ahc022.cli.common import only_for_ahc022
from ahc022.solver.errors import UserError
from ahc022.solver.rules import MEMORY_LIMIT
from ahc022.tester.core.game import Limits, Program
from ahc022.tester.core.text import MAX_FILE_BYTES, decode, within_limit
from ahc022.tester.problems.ahc022.inputs import parse_input
from ahc022.tester.problems.ahc022.protocol import LineJudge
from ahc022.tester.process.playing import verdict
from ahc022.tester.process.supervisor import supervise
from ahc022.tester.process.wrapper import stack_size

LABELS = (
    "Score",
    "Number of wrong answers",
    "Placement cost",
    "Measurement cost",
    "Measurement count",
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("command", nargs=argparse.REMAINDER, metavar="CMD...", help="the solver")


def main(args: argparse.Namespace) -> int:
    words = args.command[1:] if args.command[:1] == ["--"] else args.command
    if not words or sys.stdin.isatty():
        raise UserError("usage: ahc022 judge CMD... < in.txt > out.txt")
    text = decode(within_limit(sys.stdin.buffer.read(MAX_FILE_BYTES + 1), "stdin"))
    with only_for_ahc022("judge"):
        given = parse_input(text, "stdin")
    _allow_stack()
    with open(sys.stdout.fileno(), "wb", buffering=0, closefd=False) as copy:
        dialogue = LineJudge(given, echo=copy.write)
        result = supervise(Program(words), dialogue, Limits(), live_stderr=True)
        status, message = verdict(result, Limits(), dialogue)
        dialogue.close()
    if status != "AC":
        print(f"{'Illegal output' if status == 'WA' else 'Solver'}: {message}", file=sys.stderr)
    if dialogue.referee.finished:
        for label, value in zip(LABELS, dialogue.referee.result(), strict=True):
            print(f"{label} = {value}", file=sys.stderr)
    return 0


def _allow_stack() -> None:
    """Raise our limit on the stack, which the solver inherits."""
    soft, hard = resource.getrlimit(resource.RLIMIT_STACK)
    if 0 <= soft < stack_size(MEMORY_LIMIT):
        with suppress(ValueError):  # macOS may refuse
            resource.setrlimit(resource.RLIMIT_STACK, (stack_size(MEMORY_LIMIT), hard))
