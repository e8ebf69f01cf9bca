"""One band's search: it hands out trials, and learns from those that come back."""

from collections import deque
from collections.abc import Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import optuna
from scipy.special import softmax

from ahc022.tester.stats import Bools, Floats
from ahc022.tester.tuning import Values
from ahc022.tester.tuning.cube import Cube, distinct, keys
from ahc022.tester.tuning.history import History, Trial
from ahc022.tester.tuning.model import Model
from ahc022.tester.tuning.proposals import propose
from ahc022.tester.tuning.space import Space
from ahc022.tester.tuning.table import Table, Yardstick
from ahc022.tester.tuning.winner import Effect, best_point, effects

FEWEST_GAMES = 4
GAMES_TO_GROW = 250
"""A trial has one more game for every so many that were played, which keeps the model small."""
BASELINE_SHARE = 1 / 6
OPENING = 4
"""The model starts after so many random points, and one more for each parameter."""
BATCH_SHARE, MOST_IN_BATCH = 1 / 6, 50
RANDOM_DRAWS = 2000


class Winner(NamedTuple):
    """`values` is empty if the baseline won. `gain` is the model's estimate, which flatters it."""

    values: Values = MappingProxyType({})
    gain: float = 0.0
    effects: Sequence[Effect] = ()


class Search:
    def __init__(
        self,
        study: optuna.Study,
        space: Space,
        cases: Sequence[Any],
        yardstick: Yardstick,
        first: Sequence[Values] = (),
        seed: int | None = None,
    ) -> None:
        """`first` are values to try straight after the baseline."""
        self.space, self.cases, self.cube = space, cases, Cube(space)
        self.history = History(study, self.cube, yardstick)
        self.leader = Winner()
        """The best values so far, by the model that made the latest proposals."""
        self._rng = np.random.default_rng(seed)
        self._frail = np.ones(len(cases))
        """Cases that are the first to fail are drawn more often: they get up to half the games."""
        self._model: Model | None = None
        self._rivals = np.empty((0, len(self.cube.names)))
        wanted = [*filter(None, map(space.nearest, first)), *space.alternatives()]
        points = distinct(self.cube.legal(self.cube.points(wanted)))
        taken = self.history.taken
        self._queue = deque(
            p for p, key in zip(points, keys(points), strict=True) if key not in taken
        )

    def ask_baseline(self, games: float) -> Trial | None:
        """It plays every case, unless `games` more are too few. Other trials keep to its cases."""
        played = self.history.baseline_scores()
        share = BASELINE_SHARE * (games + self.history.games)
        wanted = int(min(len(self.cases), max(FEWEST_GAMES, share)))
        count = int(min(wanted - len(played), games))
        rest = [case for case in range(len(self.cases)) if case not in played]
        if count < len(rest):
            rest = self._rng.permutation(rest)[: max(0, count)].tolist()
        return self.history.begin({}, rest) if rest else None

    def ask(self, most: float) -> Trial | None:
        """A trial of at most that many games, or None if every point has played every case."""
        history = self.history
        while self._queue or self._refill():
            point = self._queue.popleft()
            taken = history.taken.get(keys(point[None])[0], set())
            free = np.array([case for case in history.pool if case not in taken], int)
            if len(free):
                due = (history.uses[free] + 2 * self._rng.random(len(free))) / (
                    history.sizes * self._frail
                )[free]
                count = int(min(most, max(self._trial_games(), len(taken))))
                return history.begin(
                    self.cube.values(point), free[np.argsort(due)[:count]].tolist()
                )
        return None

    def winner(self) -> Winner:
        """It depends on the stored trials alone."""
        self.history.read()
        points, table = self.history.table()
        if not self._scored(points, table) or np.ptp(table.overall) <= 1e-12 * abs(
            table.overall[0]
        ):
            return Winner()
        model = Model(self.cube, points, table)
        point = best_point(model)
        gain, found = self._gain(model, table, point), effects(model, point)
        # A baseline that is no point of the space is known only by its own noisy mean.
        doubt = (
            0 if self.space.baseline() else 2 * np.sqrt(table.variance / max(1, table.counts[0]))
        )
        if gain + doubt <= 0 or self.cube.values(point) == self.space.baseline():
            return Winner(effects=found)
        return Winner(self.cube.values(point), gain, found)

    def _refill(self) -> bool:
        self.history.read()
        points, table = self.history.table()
        proposed = self._rivals[:0]
        opened = len(points) > OPENING + len(self.cube.names) or self.history.repeats
        if opened and self._scored(points, table) > 1:
            self._model = model = Model(self.cube, points, table, self._model)
            if len(frailty := model.failures.frailty):
                self._frail[: len(frailty)] = 1 + len(frailty) * softmax(frailty)
            count = int(np.clip(BATCH_SHARE * self.history.begun, 1, MOST_IN_BATCH))
            proposed, self._rivals = propose(
                model, self._rivals, count, self._trial_games(), self._playable, self._rng
            )
            leader = self._rivals[0]
            self.leader = Winner(self.cube.values(leader), self._gain(model, table, leader))
        if not len(proposed):
            points = distinct(self.cube.legal(self.cube.anywhere(RANDOM_DRAWS, self._rng)))
            uses = [len(self.history.taken.get(key, ())) for key in keys(points)]
            points = points[np.argsort(uses, kind="stable")[:OPENING]]
            proposed = points[self._playable(points)]
        self._queue.extend(proposed)
        return bool(self._queue)

    def _playable(self, points: Floats) -> Bools:
        taken, size = self.history.taken, len(self.history.pool)
        return np.array([len(taken.get(key, ())) < size for key in keys(points)], bool)

    def _trial_games(self) -> int:
        return FEWEST_GAMES + self.history.games // GAMES_TO_GROW

    def _gain(self, model: Model, table: Table, point: Floats) -> float:
        worth = model.worth(np.vstack([point, model.points[0]])) * model.unit + model.level
        known = self.space.baseline() and not np.isnan(table.means[0])
        return float(worth[0] - (worth[1] if known else table.overall[0]))

    def _scored(self, points: Floats, table: Table) -> int:
        """How many points have a mean; none if no point could be played as it is today."""
        if not len(self.cube.legal(points)):
            return 0
        return int(np.count_nonzero(table.counts[len(table.counts) - len(points) :]))
