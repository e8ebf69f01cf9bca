"""What a study is asked to do."""

from typing import Any, NamedTuple

from ahc022.solver.table import Table
from ahc022.tester.batch.setup import Setup
from ahc022.tester.core.case import Case
from ahc022.tester.core.conditions import Ranges
from ahc022.tester.core.files import digest
from ahc022.tester.core.problem import Measure
from ahc022.tester.core.solver import Solver
from ahc022.tester.store.layout import record_of
from ahc022.tester.tuning.bands import label
from ahc022.tester.tuning.case_source import CaseSource
from ahc022.tester.tuning.params_file import format_table
from ahc022.tester.tuning.space import Space

JUDGING = {"tester": (), "scorer": (), "score_pattern": "", "maximize": True}


class Band(NamedTuple):
    ranges: Ranges
    cases: list[Case]
    space: Space
    replay: int
    """How many fresh cases to replay its winner on."""

    @property
    def label(self) -> str:
        return label(self.ranges)


class Plan(NamedTuple):
    setup: Setup
    solver: Solver
    varied: tuple[str, ...]
    """The parameters that are tuned."""
    start: Table
    source: CaseSource
    bands: list[Band]
    skipped: list[str]
    """The labels of bands with too few cases, or nothing to tune."""
    measure: Measure
    typed: tuple[str, ...]
    """The solver's command as the user gave it."""

    @property
    def cases(self) -> dict[str, str]:
        """A digest of each band's cases."""
        return {band.label: digest([case.identity for case in band.cases]) for band in self.bands}

    def identity(self, version: str) -> dict[str, Any]:
        """What must not change while trials are compared. The keys are shown to the user."""
        problem = record_of(self.setup.problem)
        return {
            "solver": version,
            "cases": self.cases,
            "starting values": format_table(self.start),
            "limits": list(self.setup.limits),
            "problem": [problem.get(key, unset) for key, unset in JUDGING.items()],
            "lowest score": problem.get("lowest_score"),
        }
