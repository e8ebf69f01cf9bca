"""What `--sweep` is to play: the combinations of values, and a build for those that need one."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from itertools import product

from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule, Table, Value
from ahc022.tester.batch.build import used_by_build
from ahc022.tester.batch.setup import Entrant, Setup, current
from ahc022.tester.core.solver import Solver

MOST_COMBINATIONS = 64
Combination = Mapping[str, Value]


def parse_sweep(words: Sequence[str]) -> list[Combination]:
    """`T=1,2 K=3,5` gives four. Spaces may stand around `=` and the commas."""
    choices: dict[str, list[str]] = {}
    for word in re.sub(r"\s*([=,])\s*", r"\1", " ".join(words).replace("，", ",")).split():
        name, _, listed = word.partition("=")
        values = list(dict.fromkeys(filter(None, listed.split(","))))
        if not (name and values):
            raise UserError(
                f"--sweep takes NAME=VALUE,VALUE,..., got {word!r}; a command goes after --"
            )
        if "=" in listed:
            raise UserError(f"--sweep takes a space, and no comma, between parameters: {word!r}")
        if name in choices:
            raise UserError(f"--sweep names {name} twice; list its values once, with commas")
        choices[name] = values
    count = math.prod(map(len, choices.values()))
    if count < 2:
        raise UserError("--sweep needs two values or more, as in T=1,2; for one, use --set")
    if count > MOST_COMBINATIONS:
        raise UserError(
            f"--sweep plays at most {MOST_COMBINATIONS} combinations, and these values give "
            f"{count:,}; `ahc022 tune` searches a large space in far fewer games"
        )
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


def entrants_for(
    combinations: Sequence[Combination],
    solver: Solver,
    setup: Setup,
    start: Table,
    known: Collection[str],
) -> tuple[list[Entrant], list[int]]:
    """A version for each set of values that the build uses, and which plays each combination."""
    built = used_by_build(solver.project, combinations[0])
    varied = combinations[0].keys() - built
    wanted = [tuple((name, values[name]) for name in built) for values in combinations]
    builds = list(dict.fromkeys(wanted))
    entrants = [current(solver, setup, [*start, Rule(dict(b))], known, varied) for b in builds]
    return entrants, list(map(builds.index, wanted))
