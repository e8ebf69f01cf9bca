"""What `init` cannot find out: it asks on a terminal, and elsewhere names the option."""

import argparse
import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

from ahc022.solver.errors import UserError

T = TypeVar("T")


def on_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


def ask(question: str, option: str, parse: Callable[[str], T], default: str = "") -> T:
    """`parse` refuses an answer as an option's type does. An empty answer takes the default."""
    while on_terminal():
        try:
            answer = input(f"{question}{f' [{default}]' if default else ''} ").strip()
        except EOFError:
            print()
            break
        try:
            return parse(answer or default)
        except (ValueError, argparse.ArgumentTypeError) as error:
            print(f"  {error}")
    raise UserError(f"{question} Add {option}")


def one_of(choices: Sequence[str]) -> Callable[[str], str]:
    """A choice may be typed in any case, and cut short."""

    def parse(text: str) -> str:
        text = text.strip().lower()
        exact = [choice for choice in choices if choice.lower() == text]
        found = exact or [choice for choice in choices if text and choice.lower().startswith(text)]
        if len(found) != 1:
            raise argparse.ArgumentTypeError(f"expected one of {', '.join(choices)}, got {text!r}")
        return found[0]

    return parse
