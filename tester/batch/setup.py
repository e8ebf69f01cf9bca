"""What a batch is asked to do."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ahc022.solver.rules import MEMORY_LIMIT, TIME_LIMIT
from ahc022.solver.table import Table
from ahc022.tester.instances import Instance
from ahc022.tester.problem import AHC022, Problem
from ahc022.tester.process.supervisor import Limits

CONTEST_LIMITS = Limits(TIME_LIMIT, MEMORY_LIMIT)


class Job(NamedTuple):
    """One game: a case, and the parameters to play it with."""

    instance: Instance
    table: Table = ()


@dataclass(frozen=True)
class Setup:
    """An empty `command` is our solver, and `warm` plays it inside the workers.

    folder: where the solver runs. home: where the build and the contest's tools were named.
    sources, data: glob patterns of more files to keep with a run, and of files the solver reads.
    optional: parameters that a job may leave unset, whose `{NAME}` then drops out of the command.
    cluster: a Dask scheduler's address, in place of `jobs` workers here.
    debug: the file in which to save what the solver reads; its stderr is then shown, not kept.
    """

    problem: Problem = AHC022
    command: tuple[str, ...] = ()
    warm: bool = False
    build: str = ""
    folder: Path = field(default_factory=Path.cwd)
    home: Path = field(default_factory=Path.cwd)
    sources: tuple[str, ...] = ()
    data: tuple[str, ...] = ()
    limits: Limits = CONTEST_LIMITS
    optional: tuple[str, ...] = ()
    jobs: int = 1
    cluster: str = ""
    debug: Path | None = None
