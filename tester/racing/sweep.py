"""Several sets of values for one solver. Those that are clearly behind stop playing."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ahc022.tester.core.case import Case
from ahc022.tester.core.game import Outcome
from ahc022.tester.racing.tally import Tally, Yardstick
from ahc022.tester.racing.turns import Turns
from ahc022.tester.stats import Floats
from ahc022.tester.stats.paired import Interval
from ahc022.tester.stats.sequential import FIRST_LOOK, Decision, SequentialTest


class Round(NamedTuple):
    """`games` are by player, and `dropped` are the players that this round has put out."""

    number: int
    case: Case
    games: dict[int, Outcome]
    leader: int
    dropped: list[int]


class Result(NamedTuple):
    """One player. `mean` is over its own cases, and `gap` is from the winner on those."""

    player: int
    cases: int
    failed: int
    mean: float
    gap: Interval
    verdict: str
    dropped: bool


class Sweep:
    """Any player may come to lead, so the test allows for every pair of them."""

    def __init__(self, turns: Turns, yardstick: Yardstick) -> None:
        self.turns, players = turns, len(turns.players)
        self.test = SequentialTest(len(turns.cases), tests=math.comb(players, 2))
        self.tally = Tally(yardstick, players, turns.cases)
        self.playing, self.leader = set(range(players)), 0

    def play(self) -> Iterator[Round]:
        """Each round as it ends. The rounds start again for players that are brought back."""
        looks = {*range(FIRST_LOOK), *self.test.looks.tolist()}
        for round in self.turns.rounds(lambda _, player: player in self.playing):
            self.tally.add(round, games := self.turns.outcomes[round])
            dropped = self._drop() if round + 1 in looks else []
            yield Round(round + 1, self.turns.cases[round], games, self.leader, dropped)
        while back := self._wronged():
            self.playing |= back
            for round in self.turns.rounds(lambda _, player: player in self.playing):
                games = self.turns.outcomes[round]
                if new := {p: game for p, game in games.items() if not self.tally.played[p, round]}:
                    self.tally.add(round, new)
                    yield Round(round + 1, self.turns.cases[round], new, self.leader, [])
            self._lead(self.tally.values()[0])

    def results(self) -> list[Result]:
        """The winner first, and those that were dropped last."""
        values, stake = self.tally.values()
        results = []
        for player, played in enumerate(self.tally.played):
            against, cases = self._against_leader(player, values, stake), int(played.sum())
            dropped = cases < len(played)
            verdict = "worse" if dropped or against.sign < 0 else "no clear difference"
            results.append(
                Result(
                    player,
                    cases,
                    int(np.isnan(self.tally.scores[player, played]).sum()),
                    float(values[player, played].mean()),
                    against.difference,
                    "best" if player == self.leader else verdict,
                    dropped,
                )
            )
        return sorted(results, key=lambda r: (r.player != self.leader, r.dropped, -r.gap.mean))

    def _drop(self) -> list[int]:
        values, stake = self.tally.values()
        self._lead(values)
        if self.tally.rounds == self.test.planned:
            return []
        behind = [p for p in self.playing if self._against_leader(p, values, stake).sign < 0]
        self.playing -= set(behind)
        return sorted(behind)

    def _lead(self, values: Floats) -> None:
        self.leader = max(sorted(self.playing), key=lambda player: values[player].mean())

    def _against_leader(self, player: int, values: Floats, stake: float) -> Decision:
        shared = (values[player] - values[self.leader])[
            self.tally.played[player, : values.shape[1]]
        ]
        return self.test.course(shared, stake).after(len(shared))

    def _wronged(self) -> set[int]:
        """Those that were dropped before the winner failed, if that undoes half of its lead."""
        values, stake = self.tally.values()
        failed = np.isnan(self.tally.scores[self.leader])
        return {
            player
            for player, played in enumerate(self.tally.played)
            if player not in self.playing
            and 2 * stake * np.mean(failed & ~played)
            >= np.nanmean(values[self.leader] - values[player])
        }
