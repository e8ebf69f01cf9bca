"""Two runs, case by case, and whether they can be compared at all."""

import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from typing import NamedTuple

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.solver.table import values_for
from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.analysis.groups import BAND, Buckets, buckets
from ahc022.tester.analysis.run_index import ProblemRuns
from ahc022.tester.core.problem import Measure
from ahc022.tester.stats import Floats, Ints
from ahc022.tester.stats.paired import (
    Interval,
    load_difference,
    more_cases_needed,
    paired_difference,
)
from ahc022.tester.stats.split import best_threshold
from ahc022.tester.store.run import Run

HOPELESS = 100_000


class Twins(NamedTuple):
    """Two runs of one version with the same values, and what else differs between them.

    files: other files of the project, such as weights. limits: the time or memory limit.
    """

    files: list[str]
    limits: bool


class Gap(NamedTuple):
    """The mean values on some cases, and their paired difference B − A. Higher is better."""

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


class Split(NamedTuple):
    """Use the run `below` where the feature is up to the threshold, and `above` elsewhere.

    gain: over the run `alone`, which is the better of the two. It is positive under any measure.
    value, value_alone, value_if_known: the mean value with the split, of that run, and of the
        better game on each case. They have the sign that people expect.
    """

    feature: str
    threshold: float
    below: str
    above: str
    gain: Interval
    alone: str
    value: float
    value_alone: float
    value_if_known: float


@dataclass(frozen=True, eq=False)
class Comparison:
    """Two runs. `a` and `b` hold the shared cases, and `before` and `after` their values.

    played: every game of each run on those cases, as one may have been played twice.
    """

    a: CaseTable
    b: CaseTable
    played: tuple[CaseTable, CaseTable]

    @property
    def before(self) -> Floats:
        return self._values[0]

    @property
    def after(self) -> Floats:
        return self._values[1]

    @cached_property
    def _values(self) -> list[Floats]:
        """The mean on each case, in the order of the keys."""
        cases = (np.unique(games["key"], return_inverse=True)[1] for games in self.played)
        values = zip(cases, self.played[0].values_beside(self.played[1]), strict=True)
        return [np.bincount(case, each) / np.bincount(case) for case, each in values]

    @property
    def load(self) -> str:
        """How much more or less CPU run B had than run A, in words; "" if about the same."""
        return load_difference(self.a.run.loads[self.a.rows], self.b.run.loads[self.b.rows])

    def under(self, measure: Measure) -> "Comparison":
        a, b, *played = (games.under(measure) for games in (self.a, self.b, *self.played))
        return Comparison(a, b, (played[0], played[1]))

    @cached_property
    def twins(self) -> Twins | None:
        return twins(self.a, self.b)

    @property
    def same_solver(self) -> bool:
        """Whether all that is stored about the two agrees, so a difference is noise or load."""
        return self.twins == Twins(files=[], limits=False)

    @cached_property
    def total_disagrees(self) -> Gap | None:
        """The gap in total score, if it points the other way or only it is clear.

        It matters only while the user has not said which measure the contest uses.
        """
        if self.b.measure_is_chosen:
            return None
        ours, total = self.overall.difference, self.under("total").overall
        opposite = ours.mean * total.difference.mean < 0
        return total if (opposite if ours.clear else total.difference.clear) else None

    @cached_property
    def overall(self) -> Gap:
        return self._gap("all", np.nan, np.arange(len(self.a)), looks=1)

    def buckets(self, by: str = BAND) -> Buckets:
        """The cases in buckets. Bands follow the feature that explains most of B − A."""
        return buckets([self.b], by, not_outcome=True, change=self.after - self.before)

    def gaps(self, *ways: Buckets) -> list[list[Gap]]:
        """A gap for each bucket. All their intervals together hold 95% of the time."""
        looks = sum(found.looks for found in ways)
        return [
            [*map(self._gap, way.labels, way.position.tolist(), way.members(), repeat(looks))]
            for way in ways
        ]

    @cached_property
    def split(self) -> Split | None:
        """The switch between the two runs that gains most, if it clearly gains."""
        names, change = self.b.run.problem.features, self.after - self.before
        columns = np.reshape([self.b[name] for name in names], (len(names), len(change)))
        found = None if self.same_solver else best_threshold(columns, change)
        if not (found and found.gain.low > 0):
            return None
        a, b, sign = self.a.run.name, self.b.run.name, self.b.sign
        alone = max(self.overall.a, self.overall.b)
        return Split(
            names[found.feature],
            found.value,
            below=b if found.b_below else a,
            above=a if found.b_below else b,
            gain=found.gain,
            alone=b if change.sum() > 0 else a,
            value=sign * (alone + found.gain.mean),
            value_alone=sign * alone,
            value_if_known=sign * float(np.maximum(self.before, self.after).mean()),
        )

    @property
    def more_cases(self) -> int | None:
        difference = self.overall.difference
        return None if difference.clear else more_cases_needed(difference)

    @property
    def verdict(self) -> str:
        """The verdict on B: "better", "worse" or "no clear difference"."""
        return self.overall.verdict

    @property
    def difference(self) -> Interval:
        """The mean of B − A, with the sign that people expect."""
        return self.overall.difference.signed(self.b.sign)

    @property
    def sentence(self) -> str:
        """The verdict in words."""
        gap, a, b = self.overall, self.a.run.name, self.b.run.name
        if np.array_equal(self.before, self.after):
            return f"No clear difference: {a} and {b} score the same on every shared case."
        if self.same_solver:
            return f"{a} and {b} have the same version and values: the difference is noise or load."
        if gap.difference.clear:
            return f"{b} is {gap.verdict} than {a}."
        return f"No clear difference between {a} and {b}. {more_cases_sentence(gap.difference)}"

    def _gap(self, label: str, position: float, rows: Ints, looks: int) -> Gap:
        a, b = self.before[rows], self.after[rows]
        difference = paired_difference(a, b, looks)
        return Gap(label, position, float(a.mean()), float(b.mean()), difference)


def more_cases_sentence(difference: Interval) -> str:
    """A sentence on how many more cases would make a difference clear."""
    if not np.isfinite(difference.low):
        return "There are too few cases to tell."
    if (more := more_cases_needed(difference)) is None or more > HOPELESS:
        return f"A difference this small would need over {HOPELESS:,} more cases to become clear."
    return f"If it is as large as it looks, about {more:,} more cases would settle it."


def share_cases(a: CaseTable, b: CaseTable) -> bool:
    return bool(np.isin(a["key"], b["key"]).any())


def compare(a: CaseTable, b: CaseTable) -> Comparison:
    """Pair the cases by content. One that a run played twice counts once, at its mean."""
    names = f"runs {a.run.name} and {b.run.name}"
    if a.run.problem.maximize != b.run.problem.maximize:
        raise UserError(f"of {names}, one maximises its score and the other minimises it")
    if not share_cases(a, b):
        raise UserError(f"{names} have no case in common; play both on the same cases")
    require_comparable(a.run, b.run)
    keys, in_a, in_b = np.intersect1d(a["key"], b["key"], return_indices=True)
    # Runs that are not listed together are measured among the runs of both lists.
    pool = a.pool if a.pool is b.pool else ProblemRuns([*a.pool.runs, *b.pool.runs], None)
    against = a.against if a.against == b.against else "best"
    a, b = (replace(games, pool=pool, against=against, measure=b.measure) for games in (a, b))
    played = a.take(np.isin(a["key"], keys)), b.take(np.isin(b["key"], keys))
    return Comparison(a.take(in_a), b.take(in_b), played)


def twins(a: CaseTable, b: CaseTable) -> Twins | None:
    """What else differs between two runs of one version and the same values; None for others."""
    first, second = a.run.info, b.run.info
    if not first.version or (first.version, first.command) != (second.version, second.command):
        return None
    with suppress(UserError):  # a damaged snapshot, or a rule about a feature that is gone
        if first.params == second.params or _same_values(a, b):
            before, after = a.run.snapshot(), b.run.snapshot()
            files = before.differences(after) if before and after else []
            return Twins(files, first.limits != second.limits)
    return None


def _same_values(a: CaseTable, b: CaseTable) -> bool:
    """Whether each case got the same values, even if the rules are written differently."""
    plan = b.run.plan
    try:
        return all(
            values_for(a.run.info.params, plan[index].features)
            == values_for(b.run.info.params, plan[index].features)
            for index in b["index"].tolist()
        )
    except UserError:  # one run uses a feature that the other did not have
        return False


def require_comparable(a: Run, b: Run) -> None:
    """Refuse two runs with different time scales or scorers.

    Runs of two kinds, such as AHC022 built in and under its official tester, may be compared.
    """
    if len(scales := sorted({a.info.time_scale, b.info.time_scale})) > 1:
        raise UserError(
            f"runs {a.name} and {b.name} had different time scales, so they cannot be compared. "
            f"For what more time gains, type `ahc022 run --time-scale {scales[0]:g},{scales[1]:g}`"
        )
    if a.scorer_group == b.scorer_group or a.info.problem["kind"] != b.info.problem["kind"]:
        return
    older = min(a, b, key=lambda run: run.info.started)
    raise UserError(
        f"runs {a.name} and {b.name} were judged differently: the {b.problem.judge_name} or its "
        f"settings changed in between. `ahc022 run --rescore {shlex.quote(older.name)}` scores "
        "the older run's outputs again"
    )


def apart_note(runs: Sequence[Run]) -> str:
    """A note on why a problem has several tables, or "". The runs are oldest first."""
    latest = {run.problem.identity: run.scorer_group for run in runs}
    for run in reversed(runs):
        if run.scorer_group != latest[run.problem.identity]:
            return (
                f"Runs with another {run.problem.judge_name} have a table of their own. "
                f"`ahc022 run --rescore {shlex.quote(run.name)}` scores such a run again."
            )
    return ""
