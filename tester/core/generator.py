"""What a problem offers if it can make the case of any seed."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources.abc import Traversable
from itertools import count
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from ahc022.solver.errors import UserError
from ahc022.tester.core.case import Case
from ahc022.tester.core.conditions import Ranges, inside

BATCH = 100
MOST_MISSES = 3000


class NoSuchCase(UserError):
    """The generator hardly ever makes a case with the features that are asked for."""


class Seed(NamedTuple):
    """A line of a seed list. `fixed` holds the features that are not left to the generator."""

    seed: int
    fixed: Mapping[str, float] = {}


class Generator(ABC):
    """Only `cases` has to be written.

    fixable: the features that a line of a seed list may fix, in order, with their ranges.
    lists: seed lists by name. default: the seeds to play when nothing names any cases.
    """

    fixable: Ranges = MappingProxyType({})
    lists: Mapping[str, Traversable] = MappingProxyType({})
    default = "0-99"

    @abstractmethod
    def cases(self, seeds: Sequence[Seed]) -> list[Case]:
        """A case for each seed. `Problem.case_of` makes one from its text."""

    @property
    def files(self) -> Mapping[int, Path]:
        """The user's input files by seed. They are played as they are, and are the default."""
        return {}

    @property
    def options(self) -> tuple[str, ...]:
        """What `--fix` may name, besides the features."""
        return ()

    def check(self, fixed: Mapping[str, float], where: str) -> None:
        """Refuse values that cases cannot be made with."""
        for name, value in fixed.items():
            if name not in self.fixable:
                raise UserError(f"{where}: the generator cannot fix {name}; --only picks by it")
            low, high = self.fixable[name]
            if not low <= value <= high or value % 1:
                raise UserError(f"{where}: {name} must be from {low} to {high}, got {value:g}")

    def spread(self, ranges: Ranges, first_seed: int) -> Iterator[Case]:
        """Endless cases with features inside the ranges, from that seed up."""
        misses = 0
        for start in count(first_seed, BATCH):
            made = self.cases([Seed(seed) for seed in range(start, start + BATCH)])
            found = [case for case in made if inside(case.features, ranges)]
            yield from found
            misses = 0 if found else misses + BATCH
            if misses >= MOST_MISSES:
                raise NoSuchCase(f"none of {misses:,} cases has {' and '.join(ranges)} in range")
