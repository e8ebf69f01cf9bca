"""The search space: which parameters vary, over what, and when each one matters."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

from optuna import Trial
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from ahc022.solver.table import Value
from ahc022.tester.tuning import Values

Dimension = FloatDistribution | IntDistribution | CategoricalDistribution

DIGITS = 4


class Space(NamedTuple):
    dimensions: Mapping[str, Dimension]
    start: Values
    """The baseline's value of each parameter, where it is known and the same on every case."""
    matters: Callable[[str, Values], bool] = lambda name, earlier: True
    """Whether a parameter has any effect, given the values of the dimensions before it."""

    def draw(self, trial: Trial) -> dict[str, Value]:
        values: dict[str, Value] = {}
        for name, dimension in self.dimensions.items():
            if self.matters(name, values):
                values[name] = _rounded(suggest(trial, name, dimension), dimension)
        return values

    def holds(self, values: Values) -> bool:
        return all(
            name in self.dimensions and contains(self.dimensions[name], value)
            for name, value in values.items()
        )

    def baseline(self, changes: Values | None = None) -> Values:
        """The baseline, with any changes, as a point of the space; or nothing if it is not one."""
        known = {**self.start, **(changes or {})}
        values: dict[str, Value] = {}
        for name in self.dimensions:
            if self.matters(name, values):
                if name not in known:
                    return {}
                values[name] = known[name]
        return values if self.holds(values) else {}

    def nearest(self, values: Values) -> Values:
        """Another study's values, moved into the ranges and without what has no place here."""
        moved = {}
        for name, dimension in self.dimensions.items():
            value = values.get(name)
            if isinstance(value, int | float) and not isinstance(
                dimension, CategoricalDistribution
            ):
                value = min(max(value, dimension.low), dimension.high)
                value = round(value) if isinstance(dimension, IntDistribution) else value
            if value is not None and contains(dimension, value):
                moved[name] = value
        return self.baseline(moved) or moved

    def alternatives(self) -> list[Values]:
        """The baseline with each other choice in turn: a fair first look at, say, each pattern."""
        points = (
            self.baseline({name: choice})
            for name, dimension in self.dimensions.items()
            if isinstance(dimension, CategoricalDistribution)
            for choice in dimension.choices
            if choice is not None
        )
        return [point for point in points if point]


def suggest(trial: Trial, name: str, dimension: Dimension) -> Value:
    if isinstance(dimension, IntDistribution):
        return trial.suggest_int(name, dimension.low, dimension.high, log=dimension.log)
    if isinstance(dimension, FloatDistribution):
        return trial.suggest_float(name, dimension.low, dimension.high, log=dimension.log)
    chosen = trial.suggest_categorical(name, dimension.choices)
    assert chosen is not None
    return chosen


def contains(dimension: Dimension, value: Value) -> bool:
    if isinstance(dimension, CategoricalDistribution):
        return value in dimension.choices
    if isinstance(value, str) or (isinstance(dimension, IntDistribution) and value % 1):
        return False
    return dimension.low <= value <= dimension.high


def describe(dimension: Dimension) -> str:
    if isinstance(dimension, CategoricalDistribution):
        return "one of " + ", ".join(map(str, dimension.choices))
    kind = "an integer" if isinstance(dimension, IntDistribution) else "a number"
    scale = " on a log scale" if dimension.log else ""
    return f"{kind} from {dimension.low:.12g} to {dimension.high:.12g}{scale}"


def _rounded(value: Value, dimension: Dimension) -> Value:
    """A float with no more digits than its range needs, so that parameter files read well."""
    if not isinstance(dimension, FloatDistribution) or dimension.single():
        return value
    number, width = float(value), dimension.high - dimension.low
    scale = min(width, number) if dimension.log else width
    number = round(number, DIGITS - 1 - math.floor(math.log10(scale)))
    return min(max(number, dimension.low), dimension.high)
