"""What a batch is asked to do, and with which versions of which solvers."""

import sys
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from ahc022.solver.table import Table
from ahc022.tester.batch import snapshot
from ahc022.tester.batch.build import build
from ahc022.tester.core.case import Case
from ahc022.tester.core.game import Limits, Outcome
from ahc022.tester.core.problem import Problem
from ahc022.tester.core.solver import Solver
from ahc022.tester.store.snapshot import FileStore, Snapshot


@dataclass(frozen=True)
class Setup:
    """`cluster` is a Dask scheduler's address, in place of `jobs` workers here."""

    problem: Problem
    limits: Limits
    files: FileStore
    jobs: int = 1
    cluster: str = ""


class Entrant(NamedTuple):
    """One version of a solver.

    unset: parameters that a game has only if its job gives them. They are taken out of the
        environment, and their `{NAME}` drops out of the command.
    """

    solver: Solver
    snapshot: Snapshot
    unset: tuple[str, ...] = ()


class Job(NamedTuple):
    """One game: a case, the parameters, and the position of the entrant that plays it.

    stored: an earlier game, whose output is judged again in place of the entrant's.
    """

    case: Case
    table: Table = ()
    entrant: int = 0
    stored: Outcome | None = None


def current(
    solver: Solver,
    setup: Setup,
    table: Table = (),
    known: Collection[str] = (),
    varied: Collection[str] = (),
) -> Entrant:
    """Build the solver, and record it as it is now.

    known: parameters that it has, besides those in `table`. varied: those that jobs will change.
    """
    unset = tuple(sorted({*known, *varied, *(name for rule in table for name in rule.values)}))
    take = partial(snapshot.take, solver, setup.problem, setup.files)
    taken, too_large = build(solver.project, table, unset, varied, setup.files.folder.parent, take)
    if too_large:
        more = f" and {len(too_large) - 1:,} more" if len(too_large) > 1 else ""
        print(
            f"The project is too large to copy whole, so {too_large[0]}{more} will be read in "
            "place. Name what the solver reads under `data` to have it copied.",
            file=sys.stderr,
        )
    return Entrant(solver, taken, unset)
