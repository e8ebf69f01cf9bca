"""One number for a set of parameters, for a search that the user drives."""

import math
from collections.abc import Mapping

import numpy as np

from ahc022.solver.table import Value
from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.core.values import check_values
from ahc022.tester.play.batch import Batch
from ahc022.tester.play.request import rule_of
from ahc022.tester.play.scorer_check import check_scorer
from ahc022.tester.play.stage import Job
from ahc022.tester.play.time_check import check_time_follows
from ahc022.tester.project.version import refuse_varied
from ahc022.tester.stats.measures import best_scores


class Evaluator:
    """A function from parameters to their mean value on the cases.

    A relative score divides by a score that never moves, so that all calls are comparable.

    That is the best stored one, or else the first legal one that a call gets on the case.
    """

    def __init__(self, batch: Batch, index: RunIndex) -> None:
        self.batch, self.cases = batch, batch.request.cases
        self._varied: set[str] = set()
        batch.add(batch.request.version())
        check_time_follows(batch, self.cases[0], batch.request.table)
        group, time_scale = check_scorer(batch).name, batch.limits.time_scale
        self._scale = index.scale(batch.problem, group, time_scale, self.cases)
        self._best = np.full(len(self.cases), np.nan)
        best = best_scores(*self._scale.others, batch.problem.maximize)
        self._best[: len(best)] = best

    def __call__(self, params: Mapping[str, Value]) -> float:
        """The mean value on the cases. If every game fails, it is −∞."""
        request = self.batch.request
        table = request.solver.checked([*request.table, rule_of(params)])
        check_values(request.solver, table, [case.features for case in self.cases])
        if not self._varied.issuperset(params):
            self._varied.update(params)
            refuse_varied(request.solver, self.batch.versions[0].solver, self._varied)
        outcomes = self.batch.play_all(Job(case, table) for case in self.cases)
        scores, scale = np.array([each.legal_score for each in outcomes]), self._scale
        self._best = np.where(np.isnan(self._best), scores, self._best)
        if scale.reference is None:
            scale = scale._replace(reference=self._best)
        values = scale.values(scores, np.arange(len(scores)))
        return -math.inf if np.isnan(scores).all() else float(values.mean())
