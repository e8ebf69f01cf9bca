"""One band's search, as an Optuna study that other processes may share.

`Search` gets each trial from `study.ask()`, chooses its cases, and ends it with `study.tell()`.
`ModelSampler` chooses its values, from the games in `TrialHistory`. Only complete trials count, so
a process that dies loses just those that it was playing.
"""

from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, check_distribution_compatibility
from optuna.trial import FrozenTrial, TrialState

from ahc022.tester.core.interrupts import held
from ahc022.tester.core.numbers import json_number
from ahc022.tester.stats import Bools, Floats
from ahc022.tester.stats.measures import Scale
from ahc022.tester.tuning import Values
from ahc022.tester.tuning.cube import Cube, distinct, keys
from ahc022.tester.tuning.model import SurrogateModel
from ahc022.tester.tuning.proposals import propose
from ahc022.tester.tuning.slopes import Depends
from ahc022.tester.tuning.space import Dimension, Space
from ahc022.tester.tuning.storage import transaction
from ahc022.tester.tuning.table import GameSummary, GameTable
from ahc022.tester.tuning.winner import Winner, choose_winner

FEWEST_GAMES = 4
GAMES_TO_GROW = 250
"""A trial has one more game for every so many that were played, which keeps the model small."""
MOST_POINTS = 600
"""The model sees only the latest points, so that a long search does not slow down."""
BASELINE_SHARE = 1 / 6
OPENING = 4
"""The model starts after so many random points, and one more for each parameter."""
BATCH_SHARE, MOST_IN_BATCH = 1 / 6, 50
RANDOM_DRAWS = 2000


class TrialGames(NamedTuple):
    """The games of one trial. The baseline has no `values`.

    `scores` and `times` are by the case's index, and fill as games end. Under `--depends`, the
    `values` are those for a middling case, and `formulas` are played in their place.
    """

    asked: optuna.Trial
    values: Values
    cases: Sequence[int]
    scores: dict[int, float]
    times: dict[int, float]
    formulas: Mapping[str, str] = {}

    @property
    def played(self) -> Values:
        return {**self.values, **self.formulas}


class Ended(NamedTuple):
    """A finished trial. `value` is its mean worth, as if it had played every case."""

    number: int
    trial: TrialGames
    value: float
    gain: float


class TrialHistory:
    """The games of a study's trials. Trials outside today's space stay stored, but are not used.

    stored: the complete trials. names: each parameter's name in Optuna.
    taken: for each point, the cases that it has played or is playing. uses: each case's games.
    baseline: the baseline's score on each case. sizes: how much each case counts.
    """

    def __init__(self, study: optuna.Study, cube: Cube, scale: Scale, depends: Depends) -> None:
        self.study, self.cube, self.scale, self.depends = study, cube, scale, depends
        cases = len(depends.z)
        self.stored: list[FrozenTrial] = []
        self.taken: dict[bytes, set[int]] = {}
        self.baseline: dict[int, float] = {}
        self.uses, self.sizes = np.zeros(cases), np.ones(cases)
        self.games = self.begun = self.repeats = 0
        self._baseline_is_point = bool(cube.space.baseline())
        point, self._baseline_key = self._point({})
        self._rows: dict[bytes, tuple[Floats, Floats]] = {
            self._baseline_key: (point, np.empty((0, 3 + len(point))))
        }
        self.read()

    @property
    def trial_size(self) -> int:
        return FEWEST_GAMES + self.games // GAMES_TO_GROW

    def read(self) -> None:
        """Take in what any process has stored."""
        with held():
            trials = self.study.get_trials(deepcopy=False)
        known = {trial.number for trial in self.stored}
        self.stored = [trial for trial in trials if trial.state == TrialState.COMPLETE]
        self.names = {k: _stored_name(k, v, trials) for k, v in self.cube.space.dimensions.items()}
        for trial in self.stored:
            values, scores = trial.user_attrs["values"], trial.user_attrs["scores"]
            formulas, times = (trial.user_attrs.get(key, {}) for key in ("formulas", "times"))
            usable = self.cube.space.holds(values) and (self.depends.axes or not formulas)
            if trial.number not in known and usable:
                self.begin(values, list(map(int, scores)))
                games = [(int(case), x, times.get(case, 0)) for case, x in scores.items()]
                self.add(values, formulas, games)

    def begin(self, values: Values, cases: Sequence[int]) -> None:
        key = self._point(values)[1]
        self.repeats += bool(values) and key in self.taken
        self.taken.setdefault(key, set()).update(cases)
        self.uses[cases] += 1
        self.games, self.begun = self.games + len(cases), self.begun + 1

    def add(self, values: Values, formulas: Values, games: Sequence[tuple[int, Any, float]]) -> int:
        """Take in the case, score and time of a trial's games, and give its row in the table."""
        (point, key), entries = self._point(values), np.array(sorted(games), float)
        played = np.tile(point, (len(games), 1))
        if formulas:
            each = [self.depends.values(formulas, case) for case in entries[:, 0].astype(int)]
            for column, axis in self.cube.axes.items():
                if (name := self.cube.names[column]) in formulas:
                    played[:, column] = axis.place(np.array([one[name] for one in each], float))
        before = [self._rows.pop(key)[1]] if key in self._rows else []
        self._rows[key] = point, np.vstack([*before, np.hstack([entries, played])])
        if key != self._baseline_key:
            return -1
        self.baseline.update((int(case), score) for case, score, _ in entries.tolist())
        return 0

    def table(self) -> tuple[Floats, GameTable]:
        """The points, and their games. The baseline has the first row, but may be no point."""
        latest = [row for key, row in self._rows.items() if key != self._baseline_key]
        points, games = zip(self._rows[self._baseline_key], *latest[-MOST_POINTS:], strict=True)
        rows, each = np.repeat(np.arange(len(games)), list(map(len, games))), np.vstack(games)
        table = GameTable(rows, each[:, 0].astype(int), each[:, 1], each[:, 2], each[:, 3:])
        return np.array(points)[0 if self._baseline_is_point else 1 :], table

    def summary(self) -> GameSummary:
        summary = GameSummary(self.table()[1], self.scale, len(self.uses))
        self.sizes = summary.sizes
        return summary

    def model(self, least: int, earlier: SurrogateModel | None = None) -> SurrogateModel | None:
        """None unless so many points have a legal game, and some point can be played today."""
        points, table = self.table()
        rows = np.unique(table.rows[~np.isnan(table.scores)])
        if np.sum(rows > table.rows[-1] - len(points)) < least or not len(self.cube.legal(points)):
            return None
        return SurrogateModel(self.cube, points, table, self.scale, self.depends.z, earlier)

    def _point(self, values: Values) -> tuple[Floats, bytes]:
        """A trial's point and its key. What the trial did not set had the baseline's value."""
        points = self.cube.masked(self.cube.points([{**self.cube.space.start, **values}]))
        return points[0], keys(points)[0] if values or self._baseline_is_point else b""


class ModelSampler(optuna.samplers.BaseSampler):
    """An Optuna sampler that proposes points by a model of all games, once the baseline has played.

    queue: the points of the next trials. leader: the best values so far, with a sure gain.
    case_weights: higher for the cases that fail first, which get up to half of the games.
    """

    def __init__(self, history: TrialHistory, rng: np.random.Generator) -> None:
        self.history, self.cube, self._rng = history, history.cube, rng
        self.queue: deque[Floats] = deque()
        self.leader, self.case_weights = Winner(), np.ones(len(history.uses))
        self.slopes = np.zeros((len(self.cube.names), len(history.depends.axes)))
        self._model: SurrogateModel | None = None
        self._rivals = np.empty((0, len(self.cube.names)))

    def infer_relative_search_space(
        self, study: optuna.Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        return {self.history.names[k]: v for k, v in self.cube.space.dimensions.items()}

    def before_trial(self, study: optuna.Study, trial: FrozenTrial) -> None:
        if not (self.queue or self.refill()):
            raise ValueError("every set of values has played every case")
        self._values = self.cube.values(self.queue.popleft())

    def sample_relative(
        self, study: optuna.Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        return {self.history.names[name]: value for name, value in self._values.items()}

    def sample_independent(
        self, study: optuna.Study, trial: FrozenTrial, name: str, distribution: BaseDistribution
    ) -> Any:
        raise ValueError(f"{name} is not in the search space, or has no effect in this trial")

    def refill(self) -> bool:
        """Queue more points: the model's, or else random ones. It is False if none are left."""
        history, cube = self.history, self.cube
        history.read()
        proposed = self._rivals[:0]
        opened = len(history.table()[0]) > OPENING + len(cube.names) or history.repeats
        if opened and (model := history.model(2, self._model)):
            self._model = model
            batch = int(np.clip(BATCH_SHARE * history.begun, 1, MOST_IN_BATCH))
            proposed, self._rivals = propose(
                model, self._rivals, batch, history.trial_size, self._playable, self._rng
            )
            leader, self.slopes, cases = self._rivals[0], model.slopes, model.cases
            values = cube.values(leader)
            values |= history.depends.formulas(cube, values, self.slopes)
            self.leader = Winner(values, model.sure_gain(leader))
            if model.crashes:
                chances = model.crashes.chances(model.on_cases(self._rivals, cases), cases).sum(0)
                self.case_weights[cases] = 1 + len(cases) * chances / (chances.sum() or 1)
        if not len(proposed):
            points = distinct(cube.legal(cube.anywhere(RANDOM_DRAWS, self._rng)))
            uses = [len(history.taken.get(key, ())) for key in keys(points)]
            points = points[np.argsort(uses, kind="stable")[:OPENING]]
            proposed = points[self._playable(points)]
        self.queue.extend(proposed)
        return bool(self.queue)

    def _playable(self, points: Floats) -> Bools:
        taken, size = self.history.taken, len(self.history.baseline)
        return np.array([len(taken.get(key, ())) < size for key in keys(points)], bool)


class Search:
    """The trials of one band. `first` are values to try straight after the baseline."""

    def __init__(
        self,
        study: optuna.Study,
        space: Space,
        cases: Sequence[Any],
        scale: Scale,
        first: Sequence[Values] = (),
        depends: Depends | None = None,
        seed: int | None = None,
    ) -> None:
        self.study, self.space, self.cases, self.cube = study, space, cases, Cube(space)
        self.depends = depends or Depends((), [{}] * len(cases))
        self.history = TrialHistory(study, self.cube, scale, self.depends)
        self._rng = np.random.default_rng(seed)
        study.sampler = self.sampler = ModelSampler(self.history, self._rng)
        choices = ({self.cube.names[k]: c} for k, each in self.cube.choices.items() for c in each)
        wanted = filter(None, [*map(space.nearest, first), *map(space.baseline, choices)])
        points = distinct(self.cube.legal(self.cube.points(list(wanted))))
        self.sampler.queue.extend(points[[key not in self.history.taken for key in keys(points)]])

    def ask_baseline(self, games: float) -> TrialGames | None:
        """The baseline on every case, unless `games` more are too few. Others keep to its cases."""
        played = self.history.baseline
        share = BASELINE_SHARE * (games + self.history.games)
        wanted = int(min(len(self.cases), max(FEWEST_GAMES, share)))
        size = int(min(wanted - len(played), games))
        rest = [case for case in range(len(self.cases)) if case not in played]
        if size < len(rest):
            rest = self._rng.permutation(rest)[: max(0, size)].tolist()
        if not rest:
            return None
        self.sampler.queue.appendleft(self.cube.points([self.space.baseline()])[0])
        self.history.begin({}, rest)
        return TrialGames(self._ask()[0], {}, rest, {}, {})

    def ask(self, most: float) -> TrialGames | None:
        """A trial of at most that many games, or None if every point has played every case."""
        history, sampler = self.history, self.sampler
        while sampler.queue or sampler.refill():
            taken = history.taken.get(keys(sampler.queue[0][None])[0], set())
            if free := [case for case in history.baseline if case not in taken]:
                weights = (history.sizes * sampler.case_weights)[free]
                due = (history.uses[free] + 2 * self._rng.random(len(free))) / weights
                size = int(min(most, max(history.trial_size, len(taken))))
                cases, (asked, values) = [free[k] for k in np.argsort(due)[:size]], self._ask()
                history.begin(values, cases)
                formulas = self.depends.formulas(self.cube, values, sampler.slopes)
                return TrialGames(asked, values, cases, {}, {}, formulas)
            sampler.queue.popleft()
        return None

    def tell(self, trial: TrialGames) -> Ended:
        """Store a trial whose games are all over."""
        times = {case: round(trial.times.get(case, 0), 4) for case in sorted(trial.scores)}
        games = [(case, trial.scores[case], time) for case, time in times.items()]
        row = self.history.add(trial.values, trial.formulas, games)
        overall = self.history.summary().overall
        gain = float(overall[row] - overall[0])
        value = self._baseline_value(float(overall[0])) + gain
        full = len(trial.scores) == len(self.cases)
        attributes = {
            "values": dict(trial.values),
            "scores": {str(k): json_number(v) for k, v in sorted(trial.scores.items())},
            "times": {str(case): time for case, time in times.items()},
            **({"formulas": trial.formulas} if trial.formulas else {}),
            "kind": "baseline" if not trial.values else "full" if full else "pruned",
            "measure": self.history.scale.measure,
        }
        with transaction():
            for key, attribute in attributes.items():
                trial.asked.set_user_attr(key, attribute)
            self.history.stored.append(self.study.tell(trial.asked, value))
        return Ended(trial.asked.number, trial, value, gain)

    def winner(self, retreat: float = 0) -> Winner:
        """The values to use. They depend on the stored trials, not on the order of their ends."""
        self.history.read()
        history = TrialHistory(self.study, self.cube, self.history.scale, self.depends)
        overall = history.summary().overall
        if np.ptp(overall) <= 1e-12 * abs(overall[0]) or not (model := history.model(1)):
            return Winner()
        return choose_winner(model, self.depends, retreat)

    def _ask(self) -> tuple[optuna.Trial, Values]:
        """A new trial and its values. It gets only the parameters that the next point reads."""
        names, dimensions = self.history.names, self.space.dimensions
        point = self.cube.values(self.sampler.queue[0])
        with transaction():
            asked = self.study.ask({names[name]: dimensions[name] for name in point})
        # Optuna fills in a range of one value by itself, where it would turn a typed 5 into 5.0.
        params = asked.params
        return asked, point | {k: params[names[k]] for k in point if not dimensions[k].single()}

    def _baseline_value(self, now: float) -> float:
        """The baseline's first stored value, so that values stay comparable as best scores move."""
        for trial in self.history.stored:
            measure = trial.user_attrs.get("measure", "relative")
            if not trial.user_attrs["values"] and measure == self.history.scale.measure:
                return trial.values[0]
        return now


def _stored_name(name: str, dimension: Dimension, trials: Sequence[FrozenTrial]) -> str:
    """A parameter's name in Optuna, which lets no name change its kind, scale or choices."""
    for key in (name if n == 1 else f"{name} ({n})" for n in count(1)):
        used = (trial.distributions[key] for trial in trials if key in trial.distributions)
        with suppress(ValueError):
            check_distribution_compatibility(next(used, dimension), dimension)
            break
    return key
