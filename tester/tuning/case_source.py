"""Where a band's cases come from: those that it searches on, and fresh ones for replays.

Both are of one population. If the user chose the cases to search on, fresh ones are like those.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import count, cycle, islice
from typing import Protocol

import numpy as np

from ahc022.tester.core.case import Case
from ahc022.tester.core.conditions import Ranges, inside
from ahc022.tester.core.files import digest
from ahc022.tester.core.generator import BATCH, Generator, NoSuchCase, Seed
from ahc022.tester.core.problem import Problem

FIRST_SEARCH_SEED = 10_000
FIRST_REPLAY_SEED = 10**9
SAMPLE = 600
FEWEST_ALIKE = 5


class CaseSource(Protocol):
    @property
    def sample(self) -> Sequence[Case]:
        """Cases that stand for all of those in scope."""

    def search(self, band: Ranges) -> list[Case]: ...

    def fresh(self, band: Ranges, size: int, salt: str, turn: int, turns: int) -> list[Case]:
        """Up to `size` cases that were not searched on, and that no other of the turns gets."""


class Fixing(Generator):
    """A generator with some of its options set."""

    def __init__(self, generator: Generator, fixed: Mapping[str, float]) -> None:
        self.generator, self.fixed = generator, fixed

    def cases(self, seeds: Sequence[Seed]) -> list[Case]:
        return self.generator.cases([Seed(seed, self.fixed) for seed, _ in seeds])


class WithCommandFeatures(Generator):
    """A generator whose cases have the features that the problem's commands print."""

    def __init__(self, generator: Generator, problem: Problem) -> None:
        self.generator, self.problem, self.fixable = generator, problem, generator.fixable

    def cases(self, seeds: Sequence[Seed]) -> list[Case]:
        return self.problem.with_command_features(self.generator.cases(seeds))

    def _batches(self, ranges: Ranges, first_seed: int) -> Iterator[list[Case]]:
        cases = self.generator.spread(ranges, first_seed)
        while made := _some(cases, BATCH):
            yield self.problem.with_command_features(made)


class Generated:
    """A problem's generator. Each `salt`, which stands for a winner, gets its own fresh seeds."""

    def __init__(
        self, generator: Generator, scope: Ranges, size: int, chosen: Sequence[Case] | None
    ) -> None:
        self.generator, self.scope, self.size, self.chosen = generator, scope, size, chosen

    @cached_property
    def sample(self) -> Sequence[Case]:
        return self.chosen or list(islice(self.generator.spread(self.scope, 0), SAMPLE))

    def search(self, band: Ranges) -> list[Case]:
        if self.chosen is None:
            return _some(self.generator.spread(band, FIRST_SEARCH_SEED), self.size)
        return within(self.chosen, band)

    def fresh(self, band: Ranges, size: int, salt: str, turn: int, turns: int) -> list[Case]:
        first = FIRST_REPLAY_SEED + int(digest([salt, turn])[:12], 16)
        if not self.chosen:
            return _some(self.generator.spread(band, first), size)
        if not (fixable := self.generator.fixable):
            return _some(self.generator.spread({**band, **alike(self.chosen)}, first), size)
        models = within(self.chosen, band)
        order = np.random.default_rng(first).permutation(len(models))
        fixed = ({name: models[k].features[name] for name in fixable} for k in cycle(order))
        return self.generator.cases(list(islice(map(Seed, count(first), fixed), size)))


class InputFiles:
    """A folder of inputs, of which some are held back. The split does not depend on file names.

    The search's cases are spread over the `features`.
    """

    def __init__(
        self,
        files: Sequence[Case],
        size: int,
        chosen: Sequence[Case] | None,
        features: Sequence[str],
    ) -> None:
        self.sample = sorted({case.key: case for case in files}.values(), key=lambda case: case.key)
        keys = {case.key for case in chosen or ()}
        self.chosen = [case for case in self.sample if case.key in keys]
        self.size, self.features = size, features

    def search(self, band: Ranges) -> list[Case]:
        cases, size = within(self.sample, band), self.size
        pool = within(self.chosen, band) if self.chosen else cases
        size = min(len(pool) if self.chosen else size, len(cases) // 2)
        pool = sorted(pool, key=lambda case: [case.features[name] for name in self.features[::-1]])
        return [pool[k] for k in ((np.arange(size) + 0.5) * len(pool) / size).astype(int)]

    def fresh(self, band: Ranges, size: int, salt: str, turn: int, turns: int) -> list[Case]:
        used = {case.key for case in self.search(band)}
        rest = [case for case in within(self.sample, band) if case.key not in used]
        return rest[turn::turns][:size]


def alike(cases: Sequence[Case]) -> Ranges:
    """The features in which all the cases agree, if they are too many for that to be chance."""
    features = cases[0].features.items() if len(cases) >= FEWEST_ALIKE else ()
    return {k: (v, v) for k, v in features if all(case.features[k] == v for case in cases)}


def within(cases: Sequence[Case], band: Ranges) -> list[Case]:
    return [case for case in cases if inside(case.features, band)]


def _some(cases: Iterator[Case], size: int) -> list[Case]:
    """Fewer if the generator hardly ever makes such a case."""
    found = []
    with suppress(NoSuchCase):
        for case in islice(cases, size):
            found.append(case)
    return found
