"""Which run is the best, and where each other one stands. Every table and chart takes it from here.

Runs are compared only on cases that both have played. A run's place follows from its paired
difference from the *leader*, and so does every mean that is shown for it: that is the leader's
mean, plus their difference. So a run that played only easy cases gains nothing by it.
"""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ahc022.tester.analysis.case_table import Against, CaseTable
from ahc022.tester.core.problem import Measure
from ahc022.tester.stats import Bools, Floats, Ints
from ahc022.tester.stats.paired import Interval, mean_interval
from ahc022.tester.store.run import Run

if TYPE_CHECKING:
    from ahc022.tester.analysis.run_index import ProblemRuns

# Fewer cases than this, and than half of the largest run, are too few to be called the best.
ENOUGH = 30
NEARLY_ALL = 0.9
NO_DIFFERENCE = Interval(np.nan, np.nan, np.nan, 0, 0.0)


class Standings:
    """The order of one problem's runs. Higher values are better here, also when minimising."""

    def __init__(self, runs: "ProblemRuns") -> None:
        self.runs = runs
        largest = runs.sizes[runs.finished if runs.finished.any() else slice(None)].max()
        self._enough: Bools = runs.sizes >= min(ENOUGH, largest / 2)
        self._differences: dict[tuple[Run, Run], Interval] = {}
        self._leaders: dict[tuple[Run, Measure, Against], CaseTable] = {}  # they keep their values
        self.leader = self._best_of(np.ones(len(runs.runs), bool))
        """The best run. If every run had looser limits than the contest's, the best of those."""

    @property
    def best(self) -> Run | None:
        """The leader, if it could be submitted."""
        runs = self.runs
        return None if runs.is_experiment or runs.loose[runs.position[self.leader]] else self.leader

    @cached_property
    def order(self) -> list[Run]:
        """The leader, and the others by their difference from it. Those with no rank come last."""

        def place(run: Run) -> tuple[bool, bool, bool, float, int]:
            gap, position = self.difference(run), self.runs.position[run]
            loss = -gap.mean if gap.cases else 0
            return run is not self.leader, not gap.cases, self.runs.loose[position], loss, -position

        return sorted(self.runs.runs, key=place)

    @cached_property
    def ranks(self) -> dict[Run, int]:
        """Each run's rank from 1, unless it had other limits or shares no case with the leader."""
        legal = (
            run for run in self.order if self.best and not self.runs.loose[self.runs.position[run]]
        )
        return {run: k for k, run in enumerate(legal, 1) if self.difference(run).cases}

    def marks(self, run: Run) -> list[str]:
        """What a reader should know of a run's place, in a word or two each."""
        runs, shared = self.runs, self.difference(run).cases
        position = runs.position[run]
        marks = {
            "best": run is self.best,
            "pinned": run is runs.pinned,
            "latest": run is runs.runs[-1] and not runs.is_experiment,
            "looser limits": runs.loose[position],
            "partial": shared
            and (shared < self.difference(self.leader).cases or not runs.finished[position]),
            "no case of the best run's": not shared and runs.sizes[position],
        }
        return [mark for mark, holds in marks.items() if holds]

    def difference(self, run: Run, other: Run | None = None) -> Interval:
        """Its mean value less the leader's, or the other's, on the cases that both have played."""
        if (pair := (run, other or self.leader)) not in self._differences:
            ours, theirs = map(self.runs.table, pair)
            values = ours.values_beside(theirs)
            gaps = self._by_case(ours, values[0]) - self._by_case(theirs, values[1])
            gaps = gaps[~np.isnan(gaps)]
            self._differences[pair] = mean_interval(gaps) if len(gaps) else NO_DIFFERENCE
        return self._differences[pair]

    def means(
        self,
        games: CaseTable,
        bucket: Ints | None = None,
        count: int = 1,
        leader: Run | None = None,
    ) -> Floats:
        """The mean value to show for a run, in each of `count` buckets; NaN where it has none.

        bucket: that of each of the leader's games. leader: another run to take for it.
        """
        key = leader or self.leader, games.measure, games.against
        if key not in self._leaders:
            self._leaders[key] = replace(self.runs.table(key[0]), measure=key[1], against=key[2])
        table = self._leaders[key]
        ours, theirs = games.values_beside(table)
        by_case = self._by_case(games, ours) - self._by_case(table, theirs)
        gaps = by_case[self.runs.cases_of(table.run)]
        where = np.zeros(len(table), np.intp) if bucket is None else bucket
        return _means(table.values, where, count) + _means(gaps, where, count)

    def baseline(self, run: Run) -> Run | None:
        """What a new run is compared with: the pinned run, or else the best of the others.

        Of those, it takes the ones that have played about as many of this run's cases as any has.
        """
        runs = self.runs
        ours = np.bincount(runs.cases_of(run), minlength=len(runs.keys)) > 0
        shared = np.bincount(runs.run[ours[runs.case]], minlength=len(runs.runs))
        shared[runs.position[run]] = 0
        if runs.pinned and shared[runs.position[runs.pinned]]:
            return runs.pinned
        shared[~self._enough | (runs.loose & ~runs.loose[runs.position[run]])] = 0
        if shared[runs.position[self.leader]]:
            return self.leader
        return self._best_of(shared >= NEARLY_ALL * shared.max()) if shared.any() else None

    def _best_of(self, among: Bools) -> Run:
        """The best of these runs, preferring finished ones with enough cases and legal limits.

        A run with nearly all of the leader's cases needs only a better mean on them. A smaller
        run must be clearly better. If it lacks any of them, it must also be best on some case.
        """
        runs = self.runs
        for wanted in (runs.sizes > 0, ~runs.loose, runs.finished, self._enough):
            among = among & wanted if (among & wanted).any() else among
        sizes = runs.sizes * among
        counts = among & (self._holds_a_best | (sizes == sizes.max()))
        # It starts with the largest of the runs that have the most games in common.
        company = np.bincount(runs.case[counts[runs.run]], minlength=len(runs.keys)) - 1
        in_common = np.bincount(runs.run, company[runs.case], len(sizes))
        start = runs.runs[int(np.argmax(np.where(counts, in_common, -1)))]
        due = [k for k in np.argsort(-sizes, kind="stable").tolist() if among[k]]
        sharing = (
            runs.runs[k] for k in due if counts[k] and self.difference(runs.runs[k], start).cases
        )
        leader = next(sharing, start)
        for k in due * 2:
            gap = self.difference(runs.runs[k], leader)
            whole = self.difference(leader, leader).cases
            by_mean = gap.mean > 0 or (gap.mean == 0 and k > runs.position[leader])
            is_ahead = by_mean if gap.cases >= NEARLY_ALL * whole else gap.low > 0
            if is_ahead and (counts[k] or gap.cases == whole):
                leader = runs.runs[k]
        return leader

    @cached_property
    def _holds_a_best(self) -> Bools:
        runs = self.runs
        first = np.unique(runs.case[runs.is_best], return_index=True)[1]
        return np.bincount(runs.run[runs.is_best][first], minlength=len(runs.runs)) > 0

    def _by_case(self, games: CaseTable, values: Floats) -> Floats:
        return _means(values, self.runs.cases_of(games.run), len(self.runs.keys))


def _means(values: Floats, bucket: Ints, count: int) -> Floats:
    """The mean of the known values in each bucket, or NaN if it has none."""
    known = ~np.isnan(values)
    sums, sizes = (np.bincount(bucket[known], each, count) for each in (values[known], None))
    return np.where(sizes > 0, sums / np.maximum(sizes, 1), np.nan)
