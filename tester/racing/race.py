"""The current solver against a stored run, until the answer is known.

Only the current solver plays, against the stored scores. A loser stops early. A winner plays on to
the last case, so that it can be the best run and its rare failures show. The opponent plays too,
in turns, only where its stored scores would be unfair.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.solver.table import values_for
from ahc022.tester.analysis.comparison import compare
from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.core.case import Case
from ahc022.tester.core.game import Outcome
from ahc022.tester.core.notices import log
from ahc022.tester.core.values import check_same_meaning, check_values
from ahc022.tester.play.batch import Batch
from ahc022.tester.play.listener import Listener, Round
from ahc022.tester.play.recording import cases_of
from ahc022.tester.play.request import Request
from ahc022.tester.play.selection import meeting
from ahc022.tester.play.stage import Job
from ahc022.tester.racing.turns import Player, Tally, Turns
from ahc022.tester.stats.measures import Scale
from ahc022.tester.stats.paired import Interval, load_difference
from ahc022.tester.stats.sequential import Decision, SequentialTest
from ahc022.tester.store.run import Run
from ahc022.tester.store.writer import RunWriter

OURS, THEIRS = range(2)
LOAD_CHECK = 25
"""The load is checked after this many cases, and before any verdict."""
PROOF = 5
"""How many stored scores the opponent must repeat, to show that load does not affect it."""


class Race:
    """One race. The batch's first version is the current solver, and `writer` stores its games.

    turns_because: why both sides play, or "" while the opponent's scores are the stored ones.
    first_verdict: the standing at which the current solver first was clearly better.
    """

    decision: Decision
    first_verdict: Decision | None

    def __init__(
        self,
        batch: Batch,
        writer: RunWriter,
        plan: Sequence[Case],
        opponent: Run,
        scale: Scale,
        turns_because: str,
    ) -> None:
        self.batch, self.writer, self.plan, self._scale = batch, writer, plan, scale
        self.name, self.opponent, self._run = writer.run.name, opponent.name, opponent
        self.test, self.turns_because = SequentialTest(len(plan)), turns_because
        self._watches_load = True

    @property
    def verdict(self) -> str:
        """The verdict on the current solver: "better", "worse" or "no clear difference"."""
        return self.decision.verdict

    @property
    def difference(self) -> Interval:
        """The mean of current − opponent, with the sign that people expect."""
        return self.decision.difference.signed(self._scale.sign)

    @property
    def opponent_failures(self) -> int:
        return int(np.isnan(self.tally.scores[THEIRS, : self.tally.rounds]).sum())

    def summary(self) -> dict[str, Any]:
        """The result, as `race` in `run --json` has it."""
        rounds = self.turns.outcomes[: self.tally.rounds]
        return {
            "verdict": self.verdict,
            **self.difference.to_json(),
            "cases": self.difference.cases,
            "planned": self.test.planned,
            "opponent": self.opponent,
            "measure": self._scale.measure,
            "reused": sum(THEIRS not in games for games in rounds),
            "games": self.batch.started,
            "turns_because": self.turns_because or None,
        }

    def play(self, listener: Listener) -> None:
        """Play the race. Afterwards, `decision` holds the result."""
        self._start()
        while difference := self._play_rounds(listener):
            self._watches_load = False
            if not self._repeats_itself():
                self.turns_because = f"this run has had {difference} than {self.opponent} had"
                self._start()
        self.writer.run.note_verdict(self.summary())
        self._check_opponent()

    def _start(self) -> None:
        """Start from the first case. A game that is played again replaces the stored one."""
        ours, theirs = self.writer.run.info, self._run.info
        players = [Player(OURS, ours.params, self.writer), Player(THEIRS, theirs.params)]
        self.turns = Turns(self.batch, players, self.plan)
        self.tally = Tally(self.turns, self._scale)
        self.decision, self.first_verdict = self.test.decide([]), None
        self._stored = _stored_games(self._run, self.turns.cases)
        self._reused = {} if self.turns_because else self._stored
        if self.turns_because:
            log.warning(f"Both solvers play, in turns, because {self.turns_because}.")

    def _play_rounds(self, listener: Listener) -> str:
        """Play until the race is over. Stop early if the load has changed, and return how."""
        turns = self.turns
        rounds = turns.rounds(lambda round, player: player == OURS or round not in self._reused)
        rounds = islice(rounds, self.tally.rounds, None)
        while not self.decision.over:
            round = next(rounds)
            games = {THEIRS: self._reused[round]} if round in self._reused else {}
            games |= turns.outcomes[round]
            self.tally.add(round, games)
            shown, difference = Round(round + 1, turns.cases[round], games), ""
            if self.test.looks_at(round + 1):
                self.decision = self._standing()
                is_won = self.decision.sign > 0 and not self.first_verdict
                if is_won or self.decision.over or round + 1 == LOAD_CHECK:
                    difference = self._load_difference()
                if is_won := is_won and not difference:
                    self.first_verdict = self.decision
                shown = shown._replace(lead=self.difference, is_won=is_won)
            listener.round(shown)
            if difference:
                return difference
        return ""

    def _standing(self) -> Decision:
        """The decision so far.

        A winner plays on. So does a loser that could still win where the opponent failed.
        """
        (ours, theirs), played, planned = self.tally.values(), self.tally.rounds, self.test.planned
        standing = self.test.course(ours - theirs).after(played)
        to_come = sum(old.status != "AC" for k, old in self._stored.items() if k >= played)
        regained = to_come and to_come * self.tally.failure_cost()
        may_win = to_come and standing.difference.mean * planned + regained > 0
        if played < planned and (self.first_verdict or standing.sign > 0 or may_win):
            return standing._replace(over=False)
        return standing

    def _load_difference(self) -> str:
        games = enumerate(self.turns.outcomes[: self.tally.rounds] if self._watches_load else ())
        loads = [
            (self._reused[k].load, new[OURS].load)
            for k, new in games
            if k in self._reused and new[OURS].load
        ]
        return load_difference(*np.array(loads).swapaxes(0, 1)) if loads else ""

    def _repeats_itself(self) -> bool:
        """Whether the opponent repeats its stored scores on the cases that differ most."""
        gaps = np.abs(np.subtract(*self.tally.values()))
        rounds = [k for k in np.argsort(-gaps).tolist() if k in self._reused][:PROOF]
        jobs = (Job(self.turns.cases[k], self._run.info.params, THEIRS) for k in rounds)
        again = zip(rounds, self.batch.play_all(jobs), strict=True)
        return all(self._reused[k][:2] == new[:2] for k, new in again)  # the status and the score

    def _check_opponent(self) -> None:
        """Warn if the opponent seems to have played today's code, from outside the project."""
        changed = any(
            THEIRS in games and k in self._stored and games[THEIRS].score != self._stored[k].score
            for k, games in enumerate(self.turns.outcomes)
        )
        ours, theirs = self.writer.run, self._run
        is_tie = not (self.difference.mean or self.difference.deviation)
        same_limits = ours.info.limits == theirs.info.limits
        if changed and is_tie and same_limits and ours.scorer_group == theirs.scorer_group:
            log.warning(
                f"{self.opponent} no longer gives its stored scores, and now scores just as the "
                "current solver does. If it uses a file outside the project, it has played "
                "today's. List that file under `data` to keep it with each run."
            )


def _stored_games(run: Run, cases: Sequence[Case]) -> dict[int, Outcome]:
    """The run's games, by their places among these cases."""
    places = {case.identity: place for place, case in enumerate(cases)}
    games = zip(run.cases[["index", "status", "score"]].tolist(), run.loads, strict=True)
    return {
        places[identity]: Outcome(status, score, load=tuple(load))
        for (index, status, score), load in games
        if (identity := run.plan[index].identity) in places
    }


def renew_verdict(run: Run, index: RunIndex) -> None:
    """After `--resume`, replace the verdict of a run's race by the one on all its cases.

    The old one stays if the opponent is gone, or can no longer be compared with the run.
    """
    if run.verdict and not run.info.sweep:
        with suppress(UserError):
            found = compare(index.table(run.verdict.get("opponent", "")), index.table(run.name))
            figures = found.difference.to_json() | {"cases": found.difference.cases}
            run.note_verdict(run.verdict | figures | {"verdict": found.verdict})


def why_take_turns(batch: Batch, opponent: Run, same_scores: bool) -> str:
    """A reason, known before the first game, why the stored scores are unfair; or ""."""
    info, name, (machine, jobs) = opponent.info, opponent.name, batch.place
    reasons = {
        f"the {batch.problem.judge_name} no longer gives the scores of {name}": not same_scores,
        f"{name} was played at a time scale of {info.time_scale:g}": (
            info.time_scale != batch.limits.time_scale
        ),
        f"{name} had other limits": info.limits != batch.limits,
        f"{name} does not record on which machine it was played": not info.machine,
        f"{name} was played on another machine": info.machine != machine,
        f"{name} played {info.jobs} games at a time, and this run plays {jobs}": info.jobs != jobs,
    }
    return next((reason for reason, holds in reasons.items() if holds), "")


def race_cases(request: Request, opponent: Run) -> list[Case]:
    """The cases that the request names, or else those that the opponent's run planned."""
    problem, other, name = request.problem, opponent.problem, opponent.name
    if other.identity != problem.identity:
        message = f"run {name} is of another problem, so it cannot race here"
        if opponent.info.problem["kind"] == problem.kind and other.name != problem.name:
            message += f'. If you renamed the folder, set name = "{other.name}" in [problem]'
        raise UserError(message)
    if request.names_cases:
        cases = request.cases
    elif not (cases := meeting(cases_of(opponent, problem), request.only, problem)):
        raise UserError(f"no case of run {name} has {' and '.join(request.only)}")
    features, theirs = [case.features for case in cases], opponent.info.params
    check_same_meaning(f"run {name}", theirs, opponent.info.features, features[0])
    check_values(request.solver, request.table, features)
    for each in features:
        values_for(theirs, each)  # refuses a bad rule or formula
    return cases
