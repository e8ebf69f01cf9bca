"""The search space: which parameters vary, over what, and when each one matters."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from ahc022.solver.table import Value
from ahc022.tester.tuning import Values

Dimension = FloatDistribution | IntDistribution | CategoricalDistribution


class Space(NamedTuple):
    dimensions: Mapping[str, Dimension]
    start: Values
    """The baseline's value of each parameter, where it is known and the same on every case."""
    matters: Callable[[str, Values], bool] = lambda name, earlier: True
    """Whether a parameter has any effect, given the values of the choices before it."""
    orders: Sequence[tuple[str, str]] = ()
    """Pairs of parameters, of which the first must be below the second."""

    def holds(self, values: Values) -> bool:
        return self.in_order(values) and all(
            name in self.dimensions and contains(self.dimensions[name], value)
            for name, value in values.items()
        )

    def in_order(self, values: Values) -> bool:
        pairs = ((values.get(low), values.get(high)) for low, high in self.orders)
        return not any(
            isinstance(low, int | float) and isinstance(high, int | float) and low >= high
            for low, high in pairs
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
        return self.baseline(moved) or (moved if self.holds(moved) else {})


def contains(dimension: Dimension, value: Value) -> bool:
    if isinstance(dimension, CategoricalDistribution):
        return value in dimension.choices
    if isinstance(value, str) or not dimension.low <= value <= dimension.high:
        return False
    return (
        not dimension.step
        or abs(math.remainder((value - dimension.low) / dimension.step, 1)) < 1e-9
    )


def describe(dimension: Dimension) -> str:
    if isinstance(dimension, CategoricalDistribution):
        return "one of " + ", ".join(map(str, dimension.choices))
    kind = "an integer" if isinstance(dimension, IntDistribution) else "a number"
    scale = " on a log scale" if dimension.log else ""
    if dimension.step and not (isinstance(dimension, IntDistribution) and dimension.step == 1):
        scale = f" in steps of {dimension.step:.12g}"
    return f"{kind} from {dimension.low:.12g} to {dimension.high:.12g}{scale}"
