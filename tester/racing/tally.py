"""The players' scores, and what they are worth by the contest's measure."""

from collections.abc import Mapping, Sequence

import numpy as np

from ahc022.tester.core.case import Case
from ahc022.tester.core.game import Outcome
from ahc022.tester.core.problem import Measure, Problem
from ahc022.tester.stats import Bools, Floats
from ahc022.tester.stats.measures import game_values, relative, shown_sign
from ahc022.tester.store.run import Run


class Yardstick:
    """A game is valued as `compare` would: beside the games of the `others` on its case."""

    def __init__(self, problem: Problem, measure: Measure, others: Sequence[Run]) -> None:
        self.problem, self.measure = problem, measure
        self.sign = shown_sign(measure, problem.maximize)
        self._reference = problem.reference if measure == "relative" else None
        games = [] if self._reference else [run.cases for run in others]
        keys = np.concatenate([np.empty(0, np.uint64), *(each["key"] for each in games)])
        scores = [np.where(each["status"] == "AC", each["score"], np.nan) for each in games]
        order = np.argsort(keys)
        self._keys, self._scores = keys[order], np.concatenate([[], *scores])[order]

    def stored(self, key: int) -> Floats:
        """The others' scores on a case, with NaN for a failure."""
        first = self._keys.searchsorted(np.uint64(key))
        return self._scores[first : self._keys.searchsorted(np.uint64(key), "right")]

    def reference(self, case: Case) -> float | None:
        if self._reference is None:
            return None
        return float(self._reference.scores(lambda name: np.array(case.features[name])))


class Tally:
    def __init__(self, yardstick: Yardstick, players: int, cases: Sequence[Case]) -> None:
        self.yardstick, self.cases = yardstick, cases
        self.scores = np.full((players, len(cases)), np.nan)
        """By player and round. NaN for a game that failed, or was not `played`."""
        self.played = np.zeros(self.scores.shape, dtype=bool)
        self._stored: list[Floats] = []
        self._references: list[float | None] = []

    @property
    def rounds(self) -> int:
        return len(self._stored)

    def add(self, round: int, outcomes: Mapping[int, Outcome]) -> None:
        """The next round, or more of an earlier one."""
        for player, outcome in outcomes.items():
            self.scores[player, round] = outcome.score if outcome.status == "AC" else np.nan
            self.played[player, round] = True
        if round == self.rounds:
            self._stored.append(self.yardstick.stored(next(iter(outcomes.values())).key))
            self._references.append(self.yardstick.reference(self.cases[round]))

    def values(self) -> tuple[Floats, float]:
        """Each game's value, NaN if it was not played; and what a failure costs on a mean case."""
        scores, played = self.scores[:, : self.rounds], self.played[:, : self.rounds]
        with_failure = self._values(
            np.vstack([scores, np.full(self.rounds, np.nan)]),
            np.vstack([played, np.ones(self.rounds, dtype=bool)]),
        )
        stake = np.mean(np.nanmax(with_failure, axis=0) - with_failure[-1])
        return self._values(scores, played), float(stake)

    def _values(self, scores: Floats, played: Bools) -> Floats:
        maximize = self.yardstick.problem.maximize
        if self._references[0] is not None:
            values = relative(scores, np.array(self._references), maximize)
            return np.where(played, values, np.nan)
        rounds = np.repeat(np.arange(self.rounds), list(map(len, self._stored)))
        values = np.full(scores.shape, np.nan)
        values[played] = game_values(
            self.yardstick.measure,
            np.concatenate([scores[played], *self._stored]),
            np.concatenate([np.nonzero(played)[1], rounds]),
            maximize,
        )[: played.sum()]
        return values
