"""An AHC022 case and its input file: `L N S`, N exits `y x`, N truths, then 10,000 noises."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple, NoReturn

from ahc022.solver.errors import UserError
from ahc022.solver.rules import LIMITS, MAX_READINGS, Layout

INTEGER = re.compile(r"[+-]?[0-9]{1,18}")


class Input(NamedTuple):
    """A case. Wormhole i leads to exit `truth[i]`, and `noise[k]` is added to reading k."""

    layout: Layout
    truth: Sequence[int]
    noise: Sequence[int]


def format_layout(layout: Layout) -> str:
    """What the solver reads first."""
    return f"{layout.L} {layout.N} {layout.S}\n" + "".join(f"{y} {x}\n" for y, x in layout.exits)


def format_input(case: Input) -> str:
    numbers = (*case.truth, *case.noise)
    return format_layout(case.layout) + "%d\n" * len(numbers) % numbers


def parse_input(text: str, source: str) -> Input:
    """Read an input file as whitespace-separated integers. Errors name `source` and the line."""
    words = text.split()

    def fail(index: int, message: str) -> NoReturn:
        word = next(islice(re.finditer(r"\S+", text), index, None), None)
        line = text.count("\n", 0, word.start() if word else len(text.rstrip())) + 1
        raise UserError(f"{source}, line {line}: {message}")

    def take(index: int, name: str, low: int, high: int) -> int:
        if index >= len(numbers):
            fail(index, f"the file ends before {name}")
        if not low <= numbers[index] <= high:
            fail(index, f"{name} must be from {low} to {high}, got {numbers[index]}")
        return numbers[index]

    try:
        numbers = list(map(int, words))
        if "_" in text or not (text.isascii() or "".join(words).isascii()):
            raise ValueError  # Python alone reads 1_000, or wide digits, as a number
    except ValueError:
        index = next(k for k, word in enumerate(words) if not INTEGER.fullmatch(word))
        fail(index, f"expected an integer, got {words[index][:40]!r}")
    L, N, S = (take(k, name, *limits) for k, (name, limits) in enumerate(LIMITS.items()))
    first_truth, first_noise = 3 + 2 * N, 3 + 3 * N
    cells = [take(k, "an exit's coordinate", 0, L - 1) for k in range(3, first_truth)]
    exits = tuple(zip(cells[::2], cells[1::2], strict=True))
    truth = [take(k, "a wormhole's exit", 0, N - 1) for k in range(first_truth, first_noise)]
    if (k := _first_repeat(exits)) is not None:
        fail(3 + 2 * k, f"two exits are at {exits[k]}")
    if (k := _first_repeat(truth)) is not None:
        fail(first_truth + k, f"two wormholes lead to exit {truth[k]}")
    noise = numbers[first_noise:]
    if len(noise) != MAX_READINGS:
        fail(first_noise + MAX_READINGS, f"expected {MAX_READINGS} noises, got {len(noise)}")
    return Input(Layout(L, N, S, exits), truth, noise)


def _first_repeat(items: Sequence[object]) -> int | None:
    if len(set(items)) == len(items):
        return None
    return next(k for k, item in enumerate(items) if item in items[:k])
