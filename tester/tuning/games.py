"""Evaluators that play real games, through the tester's workers."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from ahc022.solver.table import Rule, Table
from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.batch.judging import settle
from ahc022.tester.batch.runner import BatchRunner
from ahc022.tester.batch.setup import Job
from ahc022.tester.core.case import Case
from ahc022.tester.core.outcome import Outcome
from ahc022.tester.stats import Floats
from ahc022.tester.store.folder import Store
from ahc022.tester.tuning import Values
from ahc022.tester.tuning.evaluator import Evaluator


class Evaluators:
    """`watch` is told of each game as it ends."""

    def __init__(
        self, runner: BatchRunner, start: Table, store: Store, watch: Callable[[Outcome], None]
    ) -> None:
        self.runner, self.start, self.store, self.watch = runner, start, store, watch
        self.problem = runner.setup.problem
        self.judging = settle(runner, store)

    def __call__(self, cases: Sequence[Case]) -> Evaluator:
        def play(values: Values, indices: Sequence[int]) -> Floats:
            table = [*self.start, Rule(values)]
            scores = np.full(len(indices), np.nan)
            for k, outcome in self.runner.play(Job(cases[index], table) for index in indices):
                if outcome.status == "AC":
                    scores[k] = outcome.score
                self.watch(outcome)
            return scores

        if reference := self.problem.reference:
            best = reference.scores(lambda name: np.array([case.features[name] for case in cases]))
        else:
            best = np.array([self._stored_best.get(case.key, np.nan) for case in cases])
        return Evaluator(play, best, bool(reference), self.problem.maximize, self.runner.width)

    @cached_property
    def _stored_best(self) -> dict[int, float]:
        return RunIndex(self.store).best_scores(self.problem, self.judging.name)
