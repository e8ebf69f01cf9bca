"""A search's trials, kept in an Optuna study that other processes may share.

A trial is stored when it ends, in one write, so nothing is left half done if a process dies.
"""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
import optuna
from optuna.distributions import check_distribution_compatibility
from optuna.trial import FrozenTrial, TrialState

from ahc022.tester.core.interrupts import held
from ahc022.tester.core.numbers import json_number
from ahc022.tester.stats import Floats
from ahc022.tester.tuning import Values
from ahc022.tester.tuning.cube import Cube, keys
from ahc022.tester.tuning.table import Table, Yardstick

MOST_POINTS = 600
"""The model sees only the latest points, so that a long search does not slow down."""


class Trial(NamedTuple):
    """`scores` is by the case's index, and fills as games end. The baseline has no `values`."""

    values: Values
    cases: Sequence[int]
    scores: dict[int, float]


class Ended(NamedTuple):
    """`value` is the trial's mean worth, as if it had played every case."""

    number: int
    trial: Trial
    value: float
    gain: float


class History:
    """Trials that lie outside today's space stay stored, but are not used.

    taken: for each point, the cases that it has played or is playing. uses: each case's games.
    pool: the cases that the baseline has played. sizes: how much each case counts.
    """

    def __init__(self, study: optuna.Study, cube: Cube, yardstick: Yardstick) -> None:
        self.study, self.cube, self.yardstick = study, cube, yardstick
        self.taken: dict[bytes, set[int]] = {}
        self.uses, self.sizes = np.zeros(len(yardstick.best)), np.ones(len(yardstick.best))
        self.games = self.begun = self.repeats = 0
        self.stored: list[FrozenTrial] = []
        self._read: set[int] = set()
        self._baseline_is_point = bool(cube.space.baseline())
        point, self._baseline = self._point({})
        self._points = {self._baseline: point}
        self._scores: dict[bytes, list[tuple[int, float]]] = {self._baseline: []}
        self.read()

    @property
    def pool(self) -> list[int]:
        return list(self.baseline_scores())

    def baseline_scores(self) -> dict[int, float]:
        return dict(self._scores[self._baseline])

    def read(self) -> None:
        """Take in what any process has stored."""
        with held():
            self.stored = self.study.get_trials(deepcopy=False)
        for stored in self.finished():
            values, given = stored.user_attrs["values"], stored.user_attrs["scores"]
            if stored.number not in self._read and self.cube.space.holds(values):
                scores = {int(k): np.nan if v is None else v for k, v in given.items()}
                self._add(self.begin(values, list(scores))._replace(scores=scores))
            self._read.add(stored.number)

    def begin(self, values: Values, cases: Sequence[int]) -> Trial:
        key = self._point(values)[1]
        self.repeats += bool(values) and key in self.taken
        self.taken.setdefault(key, set()).update(cases)
        self.uses[cases] += 1
        self.games, self.begun = self.games + len(cases), self.begun + 1
        return Trial(values, cases, {})

    def end(self, trial: Trial) -> Ended:
        """Store a trial whose games are all over."""
        key = self._add(trial)
        overall = self.table()[1].overall
        gain = float(overall[0 if key == self._baseline else -1] - overall[0])
        value = self._baseline_value(float(overall[0])) + gain
        point, dimensions = trial.values or self.cube.space.baseline(), self.cube.space.dimensions
        names = {name: self._name(name) for name in point}
        full = len(trial.scores) == len(self.uses)
        stored = optuna.create_trial(
            value=value,
            params={names[name]: point[name] for name in point},
            distributions={names[name]: dimensions[name] for name in point},
            user_attrs={
                "values": dict(trial.values),
                "scores": {str(k): json_number(v) for k, v in sorted(trial.scores.items())},
                "kind": "baseline" if not trial.values else "full" if full else "pruned",
                "measure": self.yardstick.measure,
            },
        )
        with held():
            self.study.add_trial(stored)
            self.stored = self.study.get_trials(deepcopy=False)
        number = next(t.number for t in self.stored[::-1] if t.user_attrs == stored.user_attrs)
        self._read.add(number)
        return Ended(number, trial, value, gain)

    def table(self) -> tuple[Floats, Table]:
        """The baseline is the table's first row. It is the first of the points if it is one."""
        latest = [key for key in self._scores if key != self._baseline][-MOST_POINTS:]
        order = [self._baseline, *latest]
        rows = np.repeat(np.arange(len(order)), [len(self._scores[key]) for key in order])
        cases, scores = np.array([game for key in order for game in self._scores[key]]).T
        table = Table(rows, cases.astype(int), scores, self.yardstick)
        self.sizes = table.sizes
        points = np.array([self._points[key] for key in order])
        return points if self._baseline_is_point else points[1:], table

    def finished(self) -> list[FrozenTrial]:
        """Format 1 also stored trials that were under way."""
        return [trial for trial in self.stored if trial.state == TrialState.COMPLETE]

    def _add(self, trial: Trial) -> bytes:
        point, key = self._point(trial.values)
        self._points[key] = point
        self._scores[key] = [*self._scores.pop(key, []), *sorted(trial.scores.items())]
        return key

    def _point(self, values: Values) -> tuple[Floats, bytes]:
        """What a trial did not set had the baseline's value."""
        points = self.cube.masked(self.cube.points([{**self.cube.space.start, **values}]))
        return points[0], keys(points)[0] if values or self._baseline_is_point else b""

    def _baseline_value(self, now: float) -> float:
        """As it was first stored, so that values stay comparable while the best scores move."""
        for trial in self.finished():
            measure = trial.user_attrs.get("measure", "relative")
            if not trial.user_attrs["values"] and measure == self.yardstick.measure:
                return trial.values[0]
        return now

    def _name(self, name: str) -> str:
        """The parameter's name in Optuna, which lets no name change its kind, scale or choices."""
        dimension = self.cube.space.dimensions[name]
        for key in (name if n == 1 else f"{name} ({n})" for n in count(1)):
            used = (trial.distributions[key] for trial in self.stored if key in trial.distributions)
            try:
                check_distribution_compatibility(next(used, dimension), dimension)
                break
            except ValueError:
                continue
        return key
