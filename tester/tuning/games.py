"""Arenas that play real games, through the tester's workers."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from ahc022.solver.rules import LIMITS
from ahc022.solver.table import Rule, Table
from ahc022.tester.analysis.library import Library
from ahc022.tester.batch.player import Player
from ahc022.tester.batch.setup import Job
from ahc022.tester.contest import contest_best
from ahc022.tester.instances import Instance
from ahc022.tester.outcome import Outcome
from ahc022.tester.stats import Floats
from ahc022.tester.tuning import Values
from ahc022.tester.tuning.arena import Arena


class Arenas:
    """`watch` is told of each game as it ends."""

    def __init__(
        self, player: Player, start: Table, results: Path, watch: Callable[[Outcome], None]
    ) -> None:
        self.player, self.start, self.results, self.watch = player, start, results, watch
        self.problem = player.setup.problem

    def __call__(self, cases: Sequence[Instance]) -> Arena:
        def play(values: Values, indices: Sequence[int]) -> Floats:
            table = [*self.start, Rule(values)]
            scores = np.full(len(indices), np.nan)
            for k, outcome in self.player.play(Job(cases[index], table) for index in indices):
                if outcome.status == "AC":
                    scores[k] = outcome.score
                self.watch(outcome)
            return scores

        if self.problem.builtin:
            best = contest_best(*([case.features[name] for case in cases] for name in LIMITS))
        else:
            best = np.array([self._stored_best.get(case.key, np.nan) for case in cases])
        return Arena(play, best, self.problem.builtin, self.problem.maximize, self.player.width)

    @cached_property
    def _stored_best(self) -> dict[int, float]:
        return Library(self.results).best_scores(self.problem)
