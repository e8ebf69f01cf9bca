"""The current solver against a stored run's, until the answer is known."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ahc022.tester.core.case import Case
from ahc022.tester.core.game import Outcome
from ahc022.tester.racing.tally import Tally, Yardstick
from ahc022.tester.racing.turns import Turns
from ahc022.tester.stats.sequential import FIRST_LOOK, Decision, SequentialTest
from ahc022.tester.store.run import Run

OURS, THEIRS = range(2)
PROOF = 5
"""How many stored scores the opponent must repeat before the rest are used."""
CONFIRMED = 3
"""How many of those that were used are played after all, before the race may end."""


class Round(NamedTuple):
    """`standing` is None where the test does not look."""

    case: Case
    ours: Outcome
    theirs: Outcome
    standing: Decision | None


class Race:
    """`turns` has the current solver and then the opponent, which once played the run `stored`.

    comparable: that run had today's scorer and limits, so its scores may stand for new games.
    """

    decision: Decision

    def __init__(self, turns: Turns, yardstick: Yardstick, stored: Run, comparable: bool) -> None:
        self.turns, self.test = turns, SequentialTest(len(turns.cases))
        self.opponent = stored.name
        self.tally = Tally(yardstick, 2, turns.cases)
        games = {
            stored.plan[index].identity: Outcome(status, score)
            for index, status, score in stored.cases[["index", "status", "score"]].tolist()
        }
        self._stored = [games.get(case.identity) for case in turns.cases]
        self._failed = np.array([bool(game and game.status != "AC") for game in self._stored])
        self._may_reuse, self._repeated = comparable, set[int]()

    @property
    def reused(self) -> list[int]:
        """The rounds in which the opponent's score is the stored one."""
        return [k for k in range(self.tally.rounds) if THEIRS not in self.turns.outcomes[k]]

    @property
    def opponent_failures(self) -> int:
        return int(np.isnan(self.tally.scores[THEIRS, : self.tally.rounds]).sum())

    def play(self) -> Iterator[Round]:
        """Each round as it ends. After the last, `decision` is the answer."""
        looks = {*range(FIRST_LOOK), *self.test.looks.tolist()}
        while True:
            for round in self.turns.rounds(self._plays):
                new, games = round == self.tally.rounds, self._note(round)
                if new:
                    standing = self._standing() if round + 1 in looks else None
                    yield Round(self.turns.cases[round], games[OURS], games[THEIRS], standing)
                    if standing and standing.over:
                        break
            self._confirm()
            self.decision = self._standing()
            if self.decision.over:
                return

    def _plays(self, round: int, player: int) -> bool:
        trusted = self._may_reuse and len(self._repeated) >= PROOF
        return player == OURS or not trusted or not self._stored[round] or self._failed[round]

    def _note(self, round: int) -> dict[int, Outcome]:
        """Count a round's games, and see whether the opponent repeated itself."""
        games, stored = self.turns.outcomes[round], self._stored[round]
        if stored and THEIRS in games:
            if (games[THEIRS].status, games[THEIRS].score) != (stored.status, stored.score):
                self._may_reuse = False
            elif stored.status == "AC":
                self._repeated.add(round)
        elif stored:
            games = games | {THEIRS: stored}
        self.tally.add(round, games)
        return games

    def _confirm(self) -> None:
        """A solver may repeat itself only on the cases where its clock does not stop it.

        If load has made a difference, that shows where the stored scores differ most from ours.
        One score that does not repeat, and none is used.
        """
        values, _ = self.tally.values()
        gaps = np.abs(values[OURS] - values[THEIRS])
        self._replay(set(sorted(self.reused, key=lambda round: -gaps[round])[:CONFIRMED]))
        if not self._may_reuse:
            self._replay(set(self.reused))

    def _replay(self, rounds: set[int]) -> None:
        if rounds:
            for round in self.turns.rounds(lambda round, _: round in rounds, max(rounds) + 1):
                self._note(round)

    def _standing(self) -> Decision:
        values, stake = self.tally.values()
        course = self.test.course(values[OURS] - values[THEIRS], stake, stake * self._failed)
        return course.after(self.tally.rounds)
