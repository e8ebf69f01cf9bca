"""The current solver against a stored run's, until the answer is known."""

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.solver.table import values_for
from ahc022.tester.core.case import Case
from ahc022.tester.core.game import Outcome
from ahc022.tester.core.notices import log
from ahc022.tester.play.listener import Listener, Round
from ahc022.tester.play.recording import cases_of
from ahc022.tester.play.request import Request
from ahc022.tester.play.selection import meeting
from ahc022.tester.racing.turns import Tally, Turns
from ahc022.tester.stats.measures import Scale
from ahc022.tester.stats.paired import Interval
from ahc022.tester.stats.sequential import FIRST_LOOK, Decision, SequentialTest
from ahc022.tester.store.run import Run

OURS, THEIRS = range(2)
PROOF = 5
"""How many stored scores the opponent must repeat before the rest are used."""
CONFIRMED = 3
"""How many of those that were used are played after all, before the race may end."""


class Race:
    """`turns` has the current solver and then the opponent, which once played the run `stored`.

    name: the run that keeps the current solver's games.
    comparable: that run had today's scorer and limits, so its scores may stand for new games.
    """

    decision: Decision

    def __init__(
        self, name: str, turns: Turns, scale: Scale, stored: Run, comparable: bool
    ) -> None:
        self.turns, self.test = turns, SequentialTest(len(turns.cases))
        self.name, self.opponent = name, stored.name
        self.tally = Tally(turns, scale)
        games = {
            stored.plan[index].identity: Outcome(status, score)
            for index, status, score in stored.cases[["index", "status", "score"]].tolist()
        }
        self._stored = [games.get(case.identity) for case in turns.cases]
        self._failed = np.array([bool(game and game.status != "AC") for game in self._stored])
        self._may_reuse, self._repeated, self._changed = comparable, set[int](), False

    @property
    def verdict(self) -> str:
        """About the current solver: "better", "worse" or "no clear difference"."""
        return self.decision.verdict

    @property
    def difference(self) -> Interval:
        """The mean of current − opponent, with the sign that people expect."""
        return self.decision.difference.signed(self.tally.scale.sign)

    @property
    def reused(self) -> list[int]:
        """The rounds in which the opponent's score is the stored one."""
        return [k for k in range(self.tally.rounds) if THEIRS not in self.turns.outcomes[k]]

    @property
    def opponent_failures(self) -> int:
        return int(np.isnan(self.tally.scores[THEIRS, : self.tally.rounds]).sum())

    def play(self, listener: Listener) -> None:
        """After it, `decision` is the answer."""
        looks, over = {*range(FIRST_LOOK), *self.test.looks.tolist()}, False
        while not over:
            for round in self.turns.rounds(self._plays):
                is_new, games = round == self.tally.rounds, self._note(round)
                if is_new:
                    standing = self._standing() if round + 1 in looks else None
                    lead = standing and standing.difference.signed(self.tally.scale.sign)
                    listener.round(Round(round + 1, self.turns.cases[round], games, lead))
                    if standing and standing.over:
                        break
            self._confirm()
            self.decision = self._standing()
            over = self.decision.over
        if self._changed and not self.decision.difference.deviation and not self.difference.mean:
            log.warning(
                f"{self.opponent} no longer gives its stored scores, and now scores just as the "
                "current solver does. If it uses a file outside the project, it has played "
                "today's. List that file under `data` to keep it with each run."
            )

    def _plays(self, round: int, player: int) -> bool:
        trusted = self._may_reuse and len(self._repeated) >= PROOF
        return player == OURS or not trusted or not self._stored[round] or self._failed[round]

    def _note(self, round: int) -> dict[int, Outcome]:
        """Count a round's games, and see whether the opponent repeated itself."""
        games, stored = self.turns.outcomes[round], self._stored[round]
        if stored and THEIRS in games:
            if (games[THEIRS].status, games[THEIRS].score) != (stored.status, stored.score):
                self._may_reuse, self._changed = False, self._changed or self._may_reuse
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
        values, failure_cost = self.tally.values()
        course = self.test.course(
            values[OURS] - values[THEIRS], failure_cost, failure_cost * self._failed
        )
        return course.after(self.tally.rounds)


def race_cases(request: Request, opponent: Run) -> list[Case]:
    """Those that the request names, or else those that the opponent's run planned."""
    problem, name = request.problem, opponent.name
    if opponent.problem.identity != problem.identity:
        message = f"run {name} is of another problem, so it cannot race here"
        if opponent.info.problem["kind"] == problem.kind and opponent.problem.name != problem.name:
            message += (
                f'. If you renamed the folder, set name = "{opponent.problem.name}" in [problem]'
            )
        raise UserError(message)
    cases = (
        request.cases
        if request.names_cases
        else meeting(cases_of(opponent, problem), request.only, problem)
    )
    if not cases:
        raise UserError(f"no case of run {name} has {' and '.join(request.only)}")
    values_for([*request.table, *opponent.info.params], cases[0].features)  # refuses a bad rule
    return cases
