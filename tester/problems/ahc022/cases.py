"""AHC022's cases. A generated one is kept as its seed, and made where it is played."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from importlib.resources import files
from itertools import count
from random import Random

from ahc022.solver.errors import UserError
from ahc022.solver.rules import LIMITS
from ahc022.tester.core.case import Case
from ahc022.tester.core.conditions import Ranges, inside
from ahc022.tester.core.generator import MOST_MISSES, Generator, NoSuchCase, Seed
from ahc022.tester.core.problem import Problem
from ahc022.tester.core.text import decode
from ahc022.tester.problems.ahc022.generator import generate, sizes
from ahc022.tester.problems.ahc022.inputs import Input, parse_input

LISTS = ("quick", "system", "tuning", "validation")
_generate = lru_cache(1)(generate)  # a game needs its input twice: to play, and for its key


def input_of(case: Case) -> Input:
    if case.file:
        return parse_input(decode(case.unpacked()), case.file)
    return _generate(case.seed, *case.fixed)


class Official(Generator):
    fixable = LIMITS
    default = "quick"

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.lists = {name: files("ahc022.seeds") / f"{name}.txt" for name in LISTS}

    def cases(self, seeds: Sequence[Seed]) -> list[Case]:
        return list(map(self._case, seeds))

    def spread(self, ranges: Ranges, first_seed: int) -> Iterator[Case]:
        """In rounds that each hold every S of the range once."""
        allowed = {}
        for name, (low, high) in LIMITS.items():
            allowed[name] = [v for v in range(low, high + 1) if inside({name: v}, ranges)]
            if not allowed[name]:
                raise UserError(f"no case has {name} in that range; it goes from {low} to {high}")
        levels = [S for S in allowed["S"] if math.isqrt(S) ** 2 == S] or allowed["S"]
        misses = 0
        for k in count():
            L, N = map(Random(first_seed + k).choice, (allowed["L"], allowed["N"]))
            case = self._case(Seed(first_seed + k, {"L": L, "N": N, "S": levels[k % len(levels)]}))
            if inside(case.features, ranges):  # a formula's range is met only by some
                misses = 0
                yield case
            elif (misses := misses + 1) >= MOST_MISSES:
                raise NoSuchCase(f"none of {misses:,} cases has {' and '.join(ranges)} in range")

    def _case(self, seed: Seed) -> Case:
        fixed = tuple(int(seed.fixed.get(name, 0)) for name in LIMITS)
        features = dict(zip(LIMITS, sizes(seed.seed, *fixed), strict=True))
        return Case(seed.seed, self.problem.with_formulas(features), fixed)
