"""Real games, through the tester's workers, and the contest's measure of them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from ahc022.solver.table import Rule
from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.batch.judging import settle
from ahc022.tester.batch.runner import BatchRunner
from ahc022.tester.batch.setup import Job
from ahc022.tester.core.case import Case
from ahc022.tester.store.folder import Store
from ahc022.tester.tuning import Values
from ahc022.tester.tuning.plan import Plan
from ahc022.tester.tuning.table import Yardstick
from ahc022.tester.tuning.watcher import Watcher


class Games:
    def __init__(self, runner: BatchRunner, plan: Plan, store: Store, watcher: Watcher) -> None:
        self.runner, self.plan, self.store, self.watcher = runner, plan, store, watcher
        self.problem = plan.setup.problem

    def play(self, games: Iterable[tuple[Values, Case]]) -> Iterator[tuple[int, float]]:
        jobs = (Job(case, [*self.plan.start, Rule(values)]) for values, case in games)
        for position, outcome in self.runner.play(jobs):
            self.watcher.game(outcome)
            yield position, outcome.score if outcome.status == "AC" else np.nan

    def yardstick(self, cases: Sequence[Case]) -> Yardstick:
        reference, best = self.problem.reference, np.full(len(cases), np.nan)
        if reference:
            best = reference.scores(lambda name: np.array([case.features[name] for case in cases]))
        elif self.plan.measure == "relative":
            best = np.array([self._stored_best.get(case.key, np.nan) for case in cases])
        return Yardstick(best, bool(reference), self.problem.maximize, self.plan.measure)

    @cached_property
    def _stored_best(self) -> dict[int, float]:
        judging = settle(self.runner, self.store, quiet=True)
        return RunIndex(self.store).best_scores(self.problem, judging.name)
