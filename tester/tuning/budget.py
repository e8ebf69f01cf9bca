"""Spending a budget on the searches, with every worker kept busy.

Games are handed out one by one, so a new trial starts while the last games of others still run.
"""

import math
import time
from collections import Counter, deque
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ahc022.tester.tuning import Play, Values
from ahc022.tester.tuning.idle import idle_parameters
from ahc022.tester.tuning.search import Search, TrialGames
from ahc022.tester.tuning.watcher import Watcher

PROBE_SHARE = 0.25
PATIENCE = 50
"""`Play` may put a game off to its end. When one is this many rounds late, it is let end."""


class Budget(NamedTuple):
    """The limits of a search: trials for each band, and games and seconds for all of them."""

    trials: float = math.inf
    games: float = math.inf
    seconds: float = math.inf


class Spender:
    """The loop that plays the trials of each band's search, `width` games at a time."""

    def __init__(
        self,
        searches: Mapping[str, Search],
        play: Play,
        budget: Budget,
        watcher: Watcher,
        width: int = 1,
    ) -> None:
        self.searches, self.play, self.budget = searches, play, budget
        self.watcher, self.width = watcher, width
        self._began, self._games_left = time.monotonic(), budget.games
        self._begun: Counter[str] = Counter()
        self.trials = self._games = 0  # that are over

    def spend(self) -> None:
        """Play until a limit is reached. The bands take turns, so all get about as far."""
        self._play_all(self._baselines())
        turns = deque(band for band, search in self.searches.items() if search.history.baseline)
        if any(map(self._may_begin, turns)):
            searches = [self.searches[band] for band in turns]
            idle, games = idle_parameters(searches, self.play, PROBE_SHARE * self._games_left)
            self._games_left, self._games = self._games_left - games, self._games + games
            for name, tried in idle.items():
                self.watcher.idle(name, tried)
        self._play_all(self._proposed(turns))

    def _baselines(self) -> Iterator[tuple[str, TrialGames]]:
        share = max(1, self.budget.games / len(self.searches))
        for band, search in self.searches.items():
            if self._may_begin(band) and (trial := search.ask_baseline(share)):
                yield band, trial

    def _proposed(self, turns: deque[str]) -> Iterator[tuple[str, TrialGames]]:
        while turns:
            if not self._may_begin(band := turns.popleft()):
                continue
            if trial := self.searches[band].ask(self._games_left):
                turns.append(band)
                yield band, trial
            else:
                self.watcher.used_up(band)

    def _may_begin(self, band: str) -> bool:
        in_time = time.monotonic() - self._began < self.budget.seconds
        return in_time and self._games_left > 0 and self._begun[band] < self.budget.trials

    def _play_all(self, trials: Iterator[tuple[str, TrialGames]]) -> None:
        while self._play_some(trials):
            pass

    def _play_some(self, trials: Iterator[tuple[str, TrialGames]]) -> bool:
        """Play trials until a game is very late, and give whether there may be more."""
        running: dict[int, tuple[str, TrialGames, int]] = {}
        more = False

        def games() -> Iterator[tuple[Values, Any]]:
            nonlocal more
            position = 0
            for band, trial in trials:
                self._begun[band] += 1
                self._games_left -= len(trial.cases)
                for case in trial.cases:
                    running[position] = band, trial, case
                    position += 1
                    yield trial.played, self.searches[band].cases[case]
                if more := position - min(running, default=position) > PATIENCE * self.width:
                    return

        for position, score, share in self.play(games()):
            band, trial, case = running.pop(position)
            trial.scores[case], trial.times[case] = score, share
            self._games += 1
            if len(trial.scores) == len(trial.cases):
                self.trials += 1
                search = self.searches[band]
                self.watcher.trial(band, search.tell(trial), search.sampler.leader, self._done())
        return more

    def _done(self) -> float:
        trials, games, seconds = self.budget
        elapsed = time.monotonic() - self._began
        return max(
            self.trials / len(self.searches) / trials, self._games / games, elapsed / seconds
        )
