"""Where a band's cases come from: those that it searches on, and fresh ones for replays."""

import hashlib
import json
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import Any, Protocol

import numpy as np

from ahc022.tester.instances import Instance
from ahc022.tester.selection import Ranges, inside, spread

FIRST_SEARCH_SEED = 10_000
FIRST_REPLAY_SEED = 10**9
SAMPLE = 3000


class Supply(Protocol):
    @property
    def sample(self) -> Sequence[Instance]:
        """Cases that stand for all of those in scope."""

    def search(self, band: Ranges) -> list[Instance]: ...

    def fresh(self, band: Ranges, size: int, salt: str, turn: int, turns: int) -> list[Instance]:
        """Up to `size` cases that were not searched on, and that no other of the turns gets."""


class Generated:
    """AHC022's generator. Each `salt`, which stands for a winner, gets replay seeds of its own."""

    def __init__(self, scope: Ranges, size: int, chosen: Sequence[Instance] | None) -> None:
        self.scope, self.size, self.chosen = scope, size, chosen

    @cached_property
    def sample(self) -> list[Instance]:
        return list(islice(spread(self.scope, 0), SAMPLE))

    def search(self, band: Ranges) -> list[Instance]:
        if self.chosen is None:
            return list(islice(spread(band, FIRST_SEARCH_SEED), self.size))
        return within(self.chosen, band)

    def fresh(self, band: Ranges, size: int, salt: str, turn: int, turns: int) -> list[Instance]:
        used = {case.seed for case in self.chosen or ()}
        cases = spread(band, FIRST_REPLAY_SEED + int(digest([salt, turn])[:12], 16))
        return list(islice((case for case in cases if case.seed not in used), size))


class Files:
    """A folder of inputs, of which some are held back. The split does not depend on file names."""

    def __init__(
        self, files: Sequence[Instance], size: int, chosen: Sequence[Instance] | None
    ) -> None:
        self.sample = sorted({case.key: case for case in files}.values(), key=lambda case: case.key)
        keys = {case.key for case in chosen or ()}
        self.chosen = [case for case in self.sample if case.key in keys]
        self.size = size

    def search(self, band: Ranges) -> list[Instance]:
        cases, size = within(self.sample, band), self.size
        pool = within(self.chosen, band) if self.chosen else cases
        size = min(len(pool) if self.chosen else size, len(cases) // 2)
        pool = sorted(pool, key=lambda case: [*case.features.values()][::-1])
        return [pool[k] for k in ((np.arange(size) + 0.5) * len(pool) / size).astype(int)]

    def fresh(self, band: Ranges, size: int, salt: str, turn: int, turns: int) -> list[Instance]:
        used = {case.key for case in self.search(band)}
        rest = [case for case in within(self.sample, band) if case.key not in used]
        return rest[turn::turns][:size]


def within(cases: Sequence[Instance], band: Ranges) -> list[Instance]:
    return [case for case in cases if inside(case.features, band)]


def digest(data: Any) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:16]
