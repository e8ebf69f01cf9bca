"""Where a band's cases come from: those that it searches on, and fresh ones for replays."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import Protocol

import numpy as np

from ahc022.tester.core.case import Case
from ahc022.tester.core.conditions import Ranges, inside
from ahc022.tester.core.files import digest
from ahc022.tester.core.generator import Generator

FIRST_SEARCH_SEED = 10_000
FIRST_REPLAY_SEED = 10**9
SAMPLE = 3000


class CaseSource(Protocol):
    @property
    def sample(self) -> Sequence[Case]:
        """Cases that stand for all of those in scope."""

    def search(self, band: Ranges) -> list[Case]: ...

    def fresh(self, band: Ranges, size: int, salt: str, turn: int, turns: int) -> list[Case]:
        """Up to `size` cases that were not searched on, and that no other of the turns gets."""


class Generated:
    """A problem's generator. Each `salt`, which stands for a winner, gets its own fresh seeds."""

    def __init__(
        self, generator: Generator, scope: Ranges, size: int, chosen: Sequence[Case] | None
    ) -> None:
        self.spread = generator.spread
        self.scope, self.size, self.chosen = scope, size, chosen

    @cached_property
    def sample(self) -> list[Case]:
        return list(islice(self.spread(self.scope, 0), SAMPLE))

    def search(self, band: Ranges) -> list[Case]:
        if self.chosen is None:
            return list(islice(self.spread(band, FIRST_SEARCH_SEED), self.size))
        return within(self.chosen, band)

    def fresh(self, band: Ranges, size: int, salt: str, turn: int, turns: int) -> list[Case]:
        used = {case.seed for case in self.chosen or ()}
        cases = self.spread(band, FIRST_REPLAY_SEED + int(digest([salt, turn])[:12], 16))
        return list(islice((case for case in cases if case.seed not in used), size))


class Files:
    """A folder of inputs, of which some are held back. The split does not depend on file names."""

    def __init__(self, files: Sequence[Case], size: int, chosen: Sequence[Case] | None) -> None:
        self.sample = sorted({case.key: case for case in files}.values(), key=lambda case: case.key)
        keys = {case.key for case in chosen or ()}
        self.chosen = [case for case in self.sample if case.key in keys]
        self.size = size

    def search(self, band: Ranges) -> list[Case]:
        cases, size = within(self.sample, band), self.size
        pool = within(self.chosen, band) if self.chosen else cases
        size = min(len(pool) if self.chosen else size, len(cases) // 2)
        pool = sorted(pool, key=lambda case: [*case.features.values()][::-1])
        return [pool[k] for k in ((np.arange(size) + 0.5) * len(pool) / size).astype(int)]

    def fresh(self, band: Ranges, size: int, salt: str, turn: int, turns: int) -> list[Case]:
        used = {case.key for case in self.search(band)}
        rest = [case for case in within(self.sample, band) if case.key not in used]
        return rest[turn::turns][:size]


def within(cases: Sequence[Case], band: Ranges) -> list[Case]:
    return [case for case in cases if inside(case.features, band)]
