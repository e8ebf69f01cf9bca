"""The rules of the game, written once for the solver, the judge and the visualizer.

L: side of the torus. N: number of exits, and of wormholes. S: standard deviation of the noise.
field: the L × L temperatures. offset: a step (y, x) from an exit. reading: one noisy temperature.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

LIMITS = {"L": (10, 50), "N": (60, 100), "S": (1, 900)}
MAX_TEMPERATURE = 1000
MAX_READINGS = 10_000
TIME_LIMIT = 4.0
MEMORY_LIMIT = 1024 * 2**20
FIXED_COST = 100_000
WRONG_FACTOR = 0.8

Grid = Sequence[Sequence[int]]


class Layout(NamedTuple):
    """All that the solver is told about a case."""

    L: int
    N: int
    S: int
    exits: tuple[tuple[int, int], ...]


class Judge(Protocol):
    """The other side of a game, over a pipe or in this process."""

    def place(self, field: Grid) -> None: ...

    def read(self, wormhole: int, y: int, x: int) -> int: ...

    def answer(self, exits: Sequence[int]) -> None: ...


def reading_cost(y: int, x: int) -> int:
    return 100 * (10 + abs(y) + abs(x))


def clip(value: int) -> int:
    return max(0, min(MAX_TEMPERATURE, value))


def placement_cost(field: Grid) -> int:
    """The sum of squared differences between neighbours, wrapping round."""
    total = 0
    for y in range(len(field)):
        row, above = field[y], field[y - 1]
        for x in range(len(row)):
            total += (row[x] - above[x]) ** 2 + (row[x] - row[x - 1]) ** 2
    return total


def score(wrong: int, placement: int, measurement: int) -> int:
    """ceil(10¹⁴ · 0.8^wrong / cost), in exact integers."""
    numerator, denominator = 10**14 * 4**wrong, 5**wrong * (placement + measurement + FIXED_COST)
    return -(-numerator // denominator)
