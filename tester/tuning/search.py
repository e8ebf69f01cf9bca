"""One band's search: trials, kept in an Optuna study that other processes may share."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import count

import numpy as np
import optuna
from optuna.distributions import check_distribution_compatibility
from optuna.exceptions import UpdateFinishedTrialError
from optuna.samplers import PartialFixedSampler, RandomSampler
from optuna.trial import FrozenTrial, TrialState

from ahc022.tester.core.numbers import json_number
from ahc022.tester.tuning import Values
from ahc022.tester.tuning.evaluator import Evaluator
from ahc022.tester.tuning.race import race
from ahc022.tester.tuning.sampler import propose
from ahc022.tester.tuning.space import Dimension, Space, suggest
from ahc022.tester.tuning.standings import Entry, Standings


class Search:
    def __init__(
        self,
        study: optuna.Study,
        space: Space,
        evaluator: Evaluator,
        first: Sequence[Values] = (),
        seed: int | None = None,
    ) -> None:
        """`first` are values to try straight after the baseline."""
        self.study, self.space, self.evaluator = study, space, evaluator
        self.first = [point for values in first if (point := space.nearest(values))]
        self.first += space.alternatives()
        self._rng = np.random.default_rng(seed)
        self._parsed: dict[int, Entry] = {}
        self._trials: list[FrozenTrial] = []  # as `standings` last read them

    def standings(self) -> Standings | None:
        """The finished trials that lie in today's space; None until the baseline is one of them.

        The baseline is row 0.
        """
        self._trials = self.study.get_trials(deepcopy=False)
        entries = [self._entry(t) for t in self._trials if t.state == TrialState.COMPLETE]
        baseline = [entry for entry in entries if not entry.values][:1]
        others = [entry for entry in entries if entry.values and self.space.holds(entry.values)]
        return Standings(baseline + others, self.evaluator) if baseline else None

    def step(self) -> Entry | None:
        """Play one more trial and return it, or None if the space is used up."""
        standings = self.standings()
        values = self._choose(standings) if standings else {}
        if values is None:
            return None
        size = self.evaluator.size
        entry = Entry(-1, values, np.full(size, np.nan), np.zeros(size, bool))
        point = values or self.space.baseline()
        keys = {name: self._key(name) for name in point}

        def objective(trial: optuna.Trial) -> float:
            nonlocal entry
            entry = entry._replace(number=trial.number)
            trial.set_user_attr("values", values)
            for name, key in keys.items():
                suggest(trial, key, self.space.dimensions[name])
            race(entry, self.evaluator, standings, self._rng)
            trial.set_user_attr("scores", _stored_scores(entry))
            trial.set_user_attr("kind", entry.kind)
            return self._value(entry, standings)

        fixed = {keys[name]: value for name, value in point.items()}
        self.study.sampler = PartialFixedSampler(fixed, RandomSampler())
        # A process that was suspended for long may find that a sharer gave its trial up for dead.
        with suppress(UpdateFinishedTrialError):
            self.study.optimize(objective, n_trials=1)
        return entry

    def _choose(self, standings: Standings) -> Values | None:
        live = (trial for trial in self._trials if trial.state != TrialState.FAIL)
        tried = [self.space.baseline(), *(trial.user_attrs.get("values", {}) for trial in live)]
        untried = (values for values in self.first if values not in tried)
        return next(untried, None) or propose(self.space, standings, tried, self._rng)

    def _value(self, entry: Entry, standings: Standings | None) -> float:
        """The trial's value in Optuna: the baseline's relative score, plus the gain over it.

        A pruned trial returns its estimate, as Optuna's notes on WilcoxonPruner advise: raising
        TrialPruned would have it ranked by its last case alone.
        """
        if standings is None:
            return float(self.evaluator.relative(entry.scores[None]).mean())
        means = Standings([*standings.entries, entry], self.evaluator).means
        baseline = next(t for t in self._trials if t.number == standings.entries[0].number)
        return float(baseline.value + means[-1] - means[0])

    def _key(self, name: str) -> str:
        """The parameter's name in Optuna, which lets no name change its kind, scale or choices."""
        keys = (name if n == 1 else f"{name} ({n})" for n in count(1))
        return next(key for key in keys if _free(key, self.space.dimensions[name], self._trials))

    def _entry(self, trial: FrozenTrial) -> Entry:
        if trial.number not in self._parsed:
            stored = trial.user_attrs["scores"]
            cases = [int(case) for case in stored]
            scores, played = (
                np.full(self.evaluator.size, np.nan),
                np.zeros(self.evaluator.size, bool),
            )
            scores[cases], played[cases] = np.array([*stored.values()], float), True
            values = trial.user_attrs["values"]
            self._parsed[trial.number] = Entry(trial.number, values, scores, played)
        return self._parsed[trial.number]


def _stored_scores(entry: Entry) -> dict[str, float | None]:
    return {
        str(case): json_number(float(entry.scores[case])) for case in np.flatnonzero(entry.played)
    }


def _free(key: str, dimension: Dimension, trials: Sequence[FrozenTrial]) -> bool:
    used = (trial.distributions[key] for trial in trials if key in trial.distributions)
    try:
        check_distribution_compatibility(next(used, dimension), dimension)
    except ValueError:
        return False
    return True
