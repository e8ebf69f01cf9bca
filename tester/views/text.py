"""Numbers, prose and JSON for a terminal or a pipe. Users' text is never read as markup."""

import json
import math
import os
import re
import sys
import textwrap
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TextIO

from ahc022.tester.core.numbers import LARGEST_EXACT, json_number, plain_tree

NARROWEST, WIDEST = 60, 100
MISSING = "-"
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def width_of(stream: TextIO, most: int = WIDEST) -> int:
    """The columns to fill: fewer on a narrow terminal, where longer lines would wrap."""
    columns = os.get_terminal_size(stream.fileno()).columns if stream.isatty() else 0
    return max(NARROWEST, min(columns or WIDEST, most))


WIDTH = width_of(sys.stdout)
TABLE_WIDTH = width_of(sys.stdout, 2 * WIDEST)
"""Unlike prose, a table gains from a wide terminal."""
LIST_WIDTH = TABLE_WIDTH if sys.stdout.isatty() else 120
"""The width of a table whose notes are cut to fit."""


class Line(NamedTuple):
    text: str
    style: str = ""


class Figure(NamedTuple):
    """A number in full, and a shorter form for a table that would otherwise be too wide."""

    full: str
    short: str


def amount(value: float) -> Figure:
    """A number of any size, with at least four digits unless it is whole."""
    if isinstance(value, int) and abs(value) > LARGEST_EXACT:  # as a float it would lose digits
        return Figure(f"{value:,}", f"{value:,}")
    value = json_number(value)
    if value is None:
        return Figure(MISSING, MISSING)
    size = abs(value)
    if size >= 1e18 or 0 < size < 1e-4:
        return Figure(f"{value:.6e}", f"{value:.2e}")
    decimals = max(0, 3 - math.floor(math.log10(size))) if isinstance(value, float) else 0
    full = f"{value:,.{decimals}f}"
    if size < 1e5:
        return Figure(full, full)
    thousands = min(int(math.log10(size * 1.00005)) // 3, 5)
    return Figure(full, f"{value / 1000**thousands:#.4g}{' kMGTP'[thousands]}")


def fixed(value: float, decimals: int = 3, sign: str = "") -> str:
    """A number with so many decimals. `sign` is "+" to mark positive numbers."""
    if not math.isfinite(value):
        return MISSING
    return f"{value:{sign}.{decimals}f}" if abs(value) < 1e6 else f"{value:{sign}.2e}"


def percent(share: float, decimals: int = 0) -> str:
    return f"{share:.{decimals}%}" if math.isfinite(share) else MISSING


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(text: str) -> str:
    """The text on one line, with control characters escaped so that a terminal ignores them."""
    return CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def prose(text: str, style: str = "", indent: str = "") -> list[Line]:
    lines = textwrap.wrap(printable(text), WIDTH, subsequent_indent=indent, break_on_hyphens=False)
    return [Line(line, style) for line in lines]


def show(*blocks: Iterable[Line]) -> None:
    """Print the blocks with an empty line between them, in colour on a terminal."""
    lines = [line for block in map(list, blocks) if block for line in (Line(""), *block)][1:]
    if not sys.stdout.isatty():
        print("\n".join(line.text for line in lines))
        return
    from rich.console import Console
    from rich.text import Text

    Console().print(Text("\n").join(Text(*line) for line in lines), soft_wrap=True)


def show_json(document: Mapping[str, Any]) -> None:
    """Print strict JSON: a figure that is missing or infinite is null."""
    print(json.dumps(plain_tree(document), allow_nan=False))
