"""The honest figure: a winner against the baseline, on cases that had no part in choosing it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ahc022.tester.core.numbers import json_number
from ahc022.tester.stats import Floats
from ahc022.tester.stats.paired import Interval, mean_interval
from ahc022.tester.stats.sequential import Decision, SequentialTest
from ahc022.tester.tuning import Play, Values
from ahc022.tester.tuning.table import Yardstick


class Replay:
    """The cases are played in a fixed, shuffled order. `scores` has the baseline's row first.

    With `tests` > 1, that many replays give a false verdict 5% of the time all together.
    """

    def __init__(self, cases: Sequence[Any], yardstick: Yardstick, tests: int = 1) -> None:
        self.cases, self.yardstick = cases, yardstick
        self.scores, self.played = np.full((2, len(cases)), np.nan), np.zeros((2, len(cases)), bool)
        self._order = np.random.default_rng(0).permutation(len(cases))
        self._test, self._done = SequentialTest(len(cases), tests), 0

    def play(self, winner: Values, play: Play, early: bool = True) -> None:
        """Until the answer is clear, or else on every case.

        The two take turns, so that a change in the machine's load falls on both.
        """
        due: list[tuple[int, int]] = []
        over = early and self.decision().over

        def games() -> Iterator[tuple[Values, Any]]:
            for turn, case in enumerate(self._order.tolist()):
                if over:
                    return
                for side in (turn % 2, 1 - turn % 2):
                    if not self.played[side, case]:
                        due.append((side, case))
                        yield winner if side else {}, self.cases[case]

        looks = set(self._test.looks.tolist()) if early else set()
        for position, score in play(games()):
            self.scores[due[position]], self.played[due[position]] = score, True
            if looks.intersection(range(self._done + 1, self._complete() + 1)):
                over = over or self.decision().over

    def decision(self) -> Decision:
        gains, stake = self._gains()
        return self._test.decide(gains, stake)

    def gains(self) -> Floats:
        """The winner's gain on each case so far, in the order of play."""
        return self._gains()[0]

    def failures(self) -> tuple[int, int]:
        """The baseline's and the winner's."""
        baseline, winner = (np.isnan(self.scores) & self.played.all(axis=0)).sum(axis=1).tolist()
        return baseline, winner

    def record(self) -> list[list[float | None]]:
        """The two rows of scores, and the indices of their cases."""
        cases = np.flatnonzero(self.played.all(axis=0))
        return [
            *([*map(json_number, row)] for row in self.scores[:, cases].tolist()),
            cases.tolist(),
        ]

    def restore(self, record: list[list[float | None]]) -> None:
        """A record of every case need not list them."""
        cases = np.array(record[2], int) if record[2:] else np.arange(len(self.cases))
        self.scores[:, cases] = np.array(record[:2], float)
        self.played[:, cases] = True

    def _complete(self) -> int:
        """How many cases both have played, before the first that they have not."""
        while self._done < len(self.cases) and self.played[:, self._order[self._done]].all():
            self._done += 1
        return self._done

    def _gains(self) -> tuple[Floats, float]:
        """And what a failure would cost on a typical case."""
        if not len(cases := self._order[: self._complete()]):
            return np.zeros(0), 1.0
        scores, twice = self.scores[:, cases].ravel(), np.tile(cases, 2)
        baseline, winner = worth = self.yardstick.worth(scores, twice).reshape(2, -1)
        failure = self.yardstick.worth(np.append(scores, np.nan), np.append(twice, cases[0]))[-1]
        return winner - baseline, float(worth.max(axis=0).mean() - failure) or 1.0


def overall(bands: Sequence[tuple[float, Floats]]) -> Interval:
    """The gain over all cases, from each changed band's share of them and its gains."""
    cases = sum(len(x) for _, x in bands)
    mean = sum(share * x.mean() for share, x in bands)
    scatter = [share * cases / len(x) * (x - x.mean()) for share, x in bands]
    return mean_interval(mean + np.concatenate(scatter))
