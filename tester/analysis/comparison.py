"""Two runs, case by case."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.analysis.groups import BAND, buckets
from ahc022.tester.stats import Floats, Ints
from ahc022.tester.stats.paired import Interval, more_cases_needed, paired_difference

HOPELESS = 100_000


class Gap(NamedTuple):
    """The mean relative scores on some cases, and their paired difference B − A."""

    label: str
    position: float
    a: float
    b: float
    difference: Interval

    @property
    def verdict(self) -> str:
        if not self.difference.clear:
            return "no clear difference"
        return "better" if self.difference.mean > 0 else "worse"


@dataclass(frozen=True, eq=False)
class Comparison:
    """`a` and `b` hold the shared cases, row for row, and `before` and `after` their scores."""

    a: CaseTable
    b: CaseTable
    before: Floats
    after: Floats

    @property
    def overall(self) -> Gap:
        return self._gap("all", np.nan, np.arange(len(self.a)), looks=1)

    def gaps(self, by: str = BAND) -> list[Gap]:
        """One for each bucket. Their intervals hold all together 95% of the time."""
        found = buckets([self.b], by)
        return [
            self._gap(label, position, members, looks=len(found.labels))
            for label, position, members in zip(
                found.labels, found.position.tolist(), found.members(), strict=True
            )
        ]

    @property
    def more_cases(self) -> int | None:
        difference = self.overall.difference
        return None if difference.clear else more_cases_needed(difference)

    @property
    def verdict(self) -> str:
        """A sentence about B."""
        gap, a, b = self.overall, self.a.run.name, self.b.run.name
        if gap.difference.clear:
            return f"{b} is {gap.verdict} than {a}."
        if np.array_equal(self.before, self.after):
            return f"No clear difference: {a} and {b} score the same on every shared case."
        if not np.isfinite(gap.difference.low):
            advice = "There are too few cases to tell."
        elif (more := self.more_cases) is None or more > HOPELESS:
            advice = f"One this small would take over {HOPELESS:,} more cases to settle."
        else:
            advice = f"If it is as large as it looks, about {more:,} more cases would settle it."
        return f"No clear difference between {a} and {b}. {advice}"

    def _gap(self, label: str, position: float, rows: Ints, looks: int) -> Gap:
        a, b = self.before[rows], self.after[rows]
        return Gap(
            label, position, float(a.mean()), float(b.mean()), paired_difference(a, b, looks)
        )


def share_cases(a: CaseTable, b: CaseTable) -> bool:
    return bool(np.isin(a["key"], b["key"]).any())


def compare(a: CaseTable, b: CaseTable) -> Comparison:
    """Pair the cases by content. One that a run played twice counts once, at its mean."""
    names = f"runs {a.run.name} and {b.run.name}"
    if a.run.problem.maximize != b.run.problem.maximize:
        raise UserError(f"of {names}, one maximises its score and the other minimises it")
    if not share_cases(a, b):
        raise UserError(f"{names} have no case in common; play both on the same cases")
    keys, in_a, in_b = np.intersect1d(a["key"], b["key"], return_indices=True)

    # The runs may have been judged by different testers, and then each knows its own best only.
    best = (np.fmax if a.run.problem.maximize else np.fmin)(a.best[in_a], b.best[in_b])
    against = a.against if a.against == b.against else "best"
    tables, means = [], []
    for games, first in ((a, in_a), (b, in_b)):
        shared = games.take(np.isin(games["key"], keys))
        case = np.searchsorted(keys, shared["key"])
        scores = replace(shared, best=best[case], against=against).relative
        means.append(np.bincount(case, scores) / np.bincount(case))
        tables.append(replace(games.take(first), best=best, against=against))
    return Comparison(tables[0], tables[1], means[0], means[1])
