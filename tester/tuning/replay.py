"""The honest figure: a winner against the baseline, on cases that had no part in choosing it."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import numpy as np

from ahc022.solver.table import Table
from ahc022.tester.core.case import Case
from ahc022.tester.core.game import Outcome
from ahc022.tester.core.numbers import json_number
from ahc022.tester.play.batch import Batch
from ahc022.tester.racing.turns import Player, Tally, Turns
from ahc022.tester.stats import Floats
from ahc022.tester.stats.measures import Scale
from ahc022.tester.stats.paired import Interval, mean_interval
from ahc022.tester.stats.sequential import Decision, SequentialTest

LEAST_FOR_WINNER = 60
"""A winner plays on to this many cases, so that failures on more than 1 case in 20 show."""


class Replay:
    """The baseline's table and the winner's take turns on the cases, in a fixed, shuffled order.

    With `tests` > 1, that many replays give a false verdict 5% of the time all together.
    """

    def __init__(
        self,
        batch: Batch,
        tables: Sequence[Table],
        cases: Sequence[Case],
        scale: Scale,
        tests: int = 1,
    ) -> None:
        order = np.random.default_rng(0).permutation(len(cases)).tolist()
        self.turns = Turns(batch, [Player(0, table) for table in tables], cases, order)
        self.tally, self._test = (
            Tally(self.turns, scale),
            SequentialTest(len(cases), tests, for_proof=True),
        )

    def play(self, early: bool = True) -> None:
        """Until the answer is clear, or else on every case."""
        looks = set(self._test.looks.tolist()) if early else set()
        for round in self.turns.rounds(lambda round, player: True):
            self.tally.add(round, self.turns.outcomes[round])
            if round + 1 in looks and self.decision().over:
                return

    def decision(self) -> Decision:
        """At the first look that ends it."""
        return self._test.decide(self.gains() if self.tally.rounds else [], LEAST_FOR_WINNER)

    def gains(self) -> Floats:
        """The winner's gain on each case so far, in the order of play."""
        baseline, winner = self.tally.values()
        return winner - baseline

    def failures(self) -> tuple[int, int]:
        """The baseline's and the winner's."""
        baseline, winner = (np.isnan(self.tally.scores) & self.tally.played).sum(axis=1).tolist()
        return baseline, winner

    def record(self) -> list[list[float | None]]:
        """The two rows of scores, and the indices of their cases."""
        rounds = self.tally.rounds
        scores = [list(map(json_number, row)) for row in self.tally.scores[:, :rounds].tolist()]
        return [*scores, list(self.turns.order[:rounds])]

    def restore(self, record: Sequence[Sequence[Any]]) -> None:
        """A record of every case need not list them. Those after a gap are played again."""
        cases = record[2] if record[2:] else range(len(self.turns.order))
        known = dict(zip(cases, zip(*record[:2], strict=True), strict=True))
        for round, case in enumerate(takewhile(known.__contains__, self.turns.order)):
            games = (Outcome("RE") if x is None else Outcome("AC", float(x)) for x in known[case])
            self.turns.outcomes[round] = dict(enumerate(games))
            self.tally.add(round, self.turns.outcomes[round])


def overall(bands: Sequence[tuple[float, Floats]]) -> Interval:
    """The gain over all cases, from each changed band's share of them and its gains."""
    cases = sum(len(x) for _, x in bands)
    mean = sum(share * x.mean() for share, x in bands)
    scatter = [share * cases / len(x) * (x - x.mean()) for share, x in bands]
    return mean_interval(mean + np.concatenate(scatter))
