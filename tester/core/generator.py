"""Lists of seeds, as `--seeds` takes them, and the generator that makes their cases."""

import os
import re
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
from ahc022.tester.core.text import half_width, read_text

BATCH = 100
MOST_MISSES = 3000
MAX_CASES = 200_000
SEED_RANGE = re.compile(r"([0-9]{1,30})(?:-([0-9]{1,30}))?")


class NoSuchCase(UserError):
    """The generator hardly ever makes a case with the features that are asked for."""

    def __init__(self, ranges: Ranges) -> None:
        names = " and ".join(ranges)
        super().__init__(f"none of {MOST_MISSES:,} generated cases has {names} in the given range")


class Seed(NamedTuple):
    """A line of a seed list. `fixed` holds the features that are not left to the generator."""

    seed: int
    fixed: Mapping[str, float] = {}


class Generator(ABC):
    """Makes a problem's cases from seeds. A subclass has to write only `cases`.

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
                raise UserError(f"{where}: the generator cannot fix {name}; use --only instead")
            low, high = self.fixable[name]
            if not low <= value <= high or value % 1:
                raise UserError(f"{where}: {name} must be from {low} to {high}, got {value:g}")

    def spread(self, ranges: Ranges, first_seed: int) -> Iterator[Case]:
        """An endless series of cases with features inside the ranges, from that seed up."""
        misses = 0
        for made in self._batches(ranges, first_seed):
            found = [case for case in made if inside(case.features, ranges)]
            yield from found
            misses = 0 if found else misses + BATCH
            if misses >= MOST_MISSES:
                break
        raise NoSuchCase(ranges)

    def _batches(self, ranges: Ranges, first_seed: int) -> Iterator[list[Case]]:
        """The cases among which `spread` looks."""
        for start in count(first_seed, BATCH):
            yield self.cases([Seed(seed) for seed in range(start, start + BATCH)])


def parse_spec(spec: str, generator: Generator | None) -> list[Seed]:
    """The seeds that `spec` names: ranges such as `0-99,120`, a file, or a generator's list."""
    lists = generator.lists if generator else {}
    if (name := spec.strip().lower()) in lists:
        return parse_list(lists[name].read_text("utf-8"), name, generator)
    words = re.sub(r"\s*([-–~]|\.\.)\s*", "-", half_width(spec)).replace(",", " ").split()
    matches = [match for word in words if (match := SEED_RANGE.fullmatch(word))]
    if words and len(matches) == len(words):
        ranges = [(int(match[1]), int(match[2] or match[1])) for match in matches]
        if any(not low <= high < 2**64 for low, high in ranges):
            raise UserError(f"seeds {spec!r}: a range goes from low to high, and stays below 2^64")
        if sum(high - low + 1 for low, high in ranges) > MAX_CASES:
            raise UserError(f"seeds {spec!r}: more than {MAX_CASES:,} cases")
        return [Seed(seed) for low, high in ranges for seed in range(low, high + 1)]
    if os.path.exists(spec) and not Path(spec).is_dir():
        return parse_list(read_text(Path(spec)), spec, generator)
    others = f"a file, or one of {', '.join(lists)}" if lists else "or a file"
    raise UserError(f"seeds {spec!r}: not a range like 0-99, a list like 1,5,8, {others}")


def parse_list(text: str, source: str, generator: Generator | None) -> list[Seed]:
    """Read a seed on each line, perhaps followed by values to fix. `#` starts a comment."""
    fixable = list(generator.fixable if generator else ())
    forms = f"`seed` or `seed {' '.join(fixable)}`" if fixable else "one seed"
    seeds = []
    for number, line in enumerate(text.splitlines(), 1):
        if not (words := half_width(line).partition("#")[0].split()):
            continue
        where = f"{source}, line {number}"
        whole = all(re.fullmatch("[0-9]{1,30}", word) for word in words)
        if len(words) not in (1, 1 + len(fixable)) or not whole:
            raise UserError(f"{where}: expected {forms}, got {line.strip()[:60]!r}")
        seed, *values = map(int, words)
        if seed >= 2**64:
            raise UserError(f"{where}: a seed must be below 2^64, got {seed}")
        fixed = {name: value for name, value in zip(fixable, values, strict=False) if value}
        if generator:
            generator.check(fixed, where)
        seeds.append(Seed(seed, fixed))
    if not 0 < len(seeds) <= MAX_CASES:
        raise UserError(f"{source}: expected 1 to {MAX_CASES:,} seeds, got {len(seeds):,}")
    return seeds
