"""Several players on the same cases, close together in time, so that load favours none."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ahc022.solver.table import Table
from ahc022.tester.core.case import Case
from ahc022.tester.core.files import digest
from ahc022.tester.core.game import Limits, Outcome
from ahc022.tester.play.batch import Batch
from ahc022.tester.play.stage import Job
from ahc022.tester.stats import Floats
from ahc022.tester.stats.measures import Scale
from ahc022.tester.store.writer import RunWriter

AHEAD, AHEAD_PER_WORKER = 6, 3
"""How many rounds may start while an earlier one is not finished."""


class Player(NamedTuple):
    """One of the batch's versions with its values, and the run that keeps its games, if any."""

    version: int
    table: Table
    writer: RunWriter | None = None
    limits: Limits | None = None


class Turns:
    """Plays rounds. In a round each player plays one case. Both are numbered from 0.

    The cases are shuffled, since a list may be sorted by difficulty. Unless it is given, the
    `order` follows from who plays: asking again gives no second chance, and each new version
    starts on other cases.
    """

    def __init__(
        self,
        batch: Batch,
        players: Sequence[Player],
        plan: Sequence[Case],
        order: Sequence[int] = (),
    ) -> None:
        self.batch, self.players = batch, players
        if not order:
            who = [(batch.versions[p.version].snapshot.version, repr(p.table)) for p in players]
            order = random.Random(digest(who)).sample(range(len(plan)), len(plan))
        self.order, self.cases = order, [plan[index] for index in order]
        self.outcomes: list[dict[int, Outcome]] = [{} for _ in plan]
        """The outcomes of each finished round, by player. Their logs are only in the runs."""

    def rounds(self, plays: Callable[[int, int], bool]) -> Iterator[int]:
        """Play the rounds, and yield their numbers in order, each after it is saved.

        `plays(round, player)` is asked just before a round starts. No game is played twice, so
        another call fills in what an earlier one left out.

        Games finish out of order, and quick ones are no fair sample, so a round waits for those
        before it. The batch keeps a crowded game for the end of its jobs; ending the jobs when
        they are too far ahead gets it played.
        """
        started, over, end = 0, 0, len(self.cases)
        waiting: dict[int, dict[int, Outcome | None]] = {}

        def jobs(sent: list[tuple[int, int]]) -> Iterator[Job]:
            nonlocal started
            while started < min(end, over + AHEAD + AHEAD_PER_WORKER * self.batch.width):
                round, started = started, started + 1
                due = [p for p in self._sequence(round) if p not in self.outcomes[round]]
                waiting[round] = dict.fromkeys(p for p in due if plays(round, p))
                for player in list(waiting[round]):
                    sent.append((round, player))
                    version, table, _, limits = self.players[player]
                    yield Job(self.cases[round], table, version, limits=limits)

        def finished() -> Iterator[int]:
            nonlocal over
            while over in waiting and all(waiting[over].values()):
                self._save(over, {p: game for p, game in waiting.pop(over).items() if game})
                over += 1
                yield over - 1

        while over < end:
            sent: list[tuple[int, int]] = []
            for position, outcome in self.batch.play(jobs(sent)):
                round, player = sent[position]
                waiting[round][player] = outcome
                yield from finished()
            yield from finished()

    def _sequence(self, round: int) -> list[int]:
        """The order of the players. Every second round is reversed, to cancel a steady drift."""
        players = list(range(len(self.players)))
        first = round // 2 % len(players) if len(players) > 2 else 0
        return (players[first:] + players[:first])[:: -1 if round % 2 else 1]

    def _save(self, round: int, outcomes: dict[int, Outcome]) -> None:
        for player, outcome in outcomes.items():
            if writer := self.players[player].writer:
                writer.add(self.order[round], outcome)
            self.outcomes[round][player] = outcome.without_logs()


class Tally:
    """The players' scores, and their values on a `scale` of the plan's cases."""

    def __init__(self, turns: Turns, scale: Scale) -> None:
        self.scale, self._case = scale, np.array(turns.order)
        self.scores = np.full((len(turns.players), len(turns.cases)), np.nan)
        """The scores by player and round. NaN for a game that failed, or was not `played`."""
        self.played = np.zeros(self.scores.shape, dtype=bool)
        self.rounds = 0

    def add(self, round: int, outcomes: Mapping[int, Outcome]) -> None:
        """Add the next round, or more games of an earlier one."""
        for player, outcome in outcomes.items():
            self.scores[player, round], self.played[player, round] = outcome.legal_score, True
        self.rounds = max(self.rounds, round + 1)

    def values(self) -> Floats:
        """Each game's value, by player and round. NaN if it was not played."""
        scores, played = self.scores[:, : self.rounds], self.played[:, : self.rounds]
        values = np.full(scores.shape, np.nan)
        values[played] = self.scale.values(scores[played], self._case[np.nonzero(played)[1]])
        return values

    def failure_cost(self) -> float:
        """What a failure loses against the best player, on a mean case so far."""
        scores = np.vstack([self.scores[:, : self.rounds], np.full(self.rounds, np.nan)])
        values = self.scale.values(scores.ravel(), np.tile(self._case[: self.rounds], len(scores)))
        values = values.reshape(scores.shape)
        return float(np.mean(values.max(axis=0) - values[-1]))
