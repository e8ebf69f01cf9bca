"""Values that follow the case: each number has a slope in each feature, on its own scale.

    z: a case's features, centred and scaled.    S: the slopes, a row for each parameter.
    A point u plays u + Sz on that case, and a game at x is worth g(x − Sz) plus its case's ease.

So one curve g serves all cases. `fitted_slopes` finds S from single games, once g is roughly known.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from graphlib import TopologicalSorter
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ahc022.solver.formula import names_in
from ahc022.solver.table import Rule, values_for
from ahc022.solver.value_text import formula_in, result_of
from ahc022.tester.stats import Floats, Ints
from ahc022.tester.tuning import Values
from ahc022.tester.tuning.cube import Cube, NumberRange

Features = Mapping[str, float]
USUAL_SLOPE = 0.15
"""The prior's deviation: that share of a range, for one standard deviation of a feature."""
SUPPORT = 2.8
"""A slope is kept if it is this many standard errors from 0."""
NUDGE, CURVE_POINTS = 1e-4, 25
APART = 1e-3
"""Of two numbers that keep an order, the lower is at least this share below the other."""


class Axis(NamedTuple):
    """How a feature becomes an entry of z. One that is always above 0 counts by its logarithm."""

    name: str
    middle: float
    spread: float
    log: bool

    def offsets(self, cases: Sequence[Features]) -> Floats:
        numbers = np.array([case[self.name] for case in cases], float)
        return np.log(numbers / self.middle) if self.log else numbers - self.middle


class FormulaCurve(NamedTuple):
    """A parameter's value against one feature, while the `others` have middling values."""

    name: str
    feature: str
    others: Features
    points: list[tuple[float, float | None]]


class Depends:
    """The features that values may follow, on the cases of a search.

    `sample` has more cases, to show whether a feature can be 0. One that never varies is left out,
    as is one that some case lacks.
    """

    def __init__(
        self, names: Sequence[str], cases: Sequence[Features], sample: Sequence[Features] = ()
    ) -> None:
        self.cases, self.axes = cases, list[Axis]()
        for name in dict.fromkeys(names):
            numbers = np.array([case[name] for case in cases], float)
            if not np.ptp(numbers) > 0:
                continue
            log = all(case[name] > 0 for case in [*cases, *sample])
            middle = np.exp(np.log(numbers).mean()) if log else numbers.mean()
            digits = -math.floor(math.log10(min(numbers.std(), middle if log else math.inf)))
            spread = float(np.std(np.log(numbers) if log else numbers))
            self.axes.append(Axis(name, round(float(middle), digits), spread, log))
        rows = [axis.offsets(cases) / axis.spread for axis in self.axes]
        self.z: Floats = np.reshape(rows, (len(rows), len(cases))).T

    def values(self, values: Values, case: int) -> Values:
        """What those values and formulas come to on a case."""
        return values_for([Rule(values)], self.cases[case])

    def formulas(self, cube: Cube, values: Values, slopes: Floats) -> dict[str, str]:
        """For each of the values that has a slope, or must give way to one that has."""
        axes = {cube.names[k]: axis for k, axis in cube.axes.items() if cube.names[k] in values}
        orders = [pair for pair in cube.space.orders if axes.keys() >= set(pair)]
        above = {name: [high for low, high in orders if low == name] for name in axes}
        sequence = list(TopologicalSorter(above).static_order())
        floors = {name: axis.low for name, axis in axes.items()}
        for name in reversed(sequence):  # leave room for the values below
            for high in above[name]:
                floors[high] = max(floors[high], _above(axes[high], floors[name]))
        found: dict[str, str] = {}
        for name in sequence:
            axis, row = axes[name], slopes[cube.names.index(name)]
            if row.any() or found.keys() & above[name]:
                caps = [_below(axis, found.get(high, _text(values[high]))) for high in above[name]]
                text = self._curve(axis, float(values[name]), row)
                if row.any():
                    text, caps = f"max({text}, {_text(floors[name])})", [_text(axis.high), *caps]
                found[name] = _on_steps(axis, f"min({text}, {', '.join(caps)})")
        return found

    def curves(self, values: Values) -> list[FormulaCurve]:
        """Each formula against each feature that it names."""
        middle, found = {axis.name: axis.middle for axis in self.axes}, []
        for (name, value), axis in product(values.items(), self.axes):
            if (tree := formula_in(value, middle)) and axis.name in names_in(tree):
                ends = min(each := [case[axis.name] for case in self.cases]), max(each)
                along = (np.geomspace if axis.log else np.linspace)(*ends, CURVE_POINTS).tolist()
                points = [(x, result_of(tree, middle | {axis.name: x})) for x in along]
                others = {k: middle[k] for k in sorted(names_in(tree) - {axis.name})}
                found.append(FormulaCurve(name, axis.name, others, points))
        return found

    def _curve(self, numbers: NumberRange, value: float, slopes: Floats) -> str:
        text = _text(value)
        for axis, slope in zip(self.axes, slopes * numbers.width, strict=True):
            if not slope:
                continue
            slope, middle = float(f"{slope / axis.spread:.3g}"), axis.middle
            ratio = f"({axis.name}/{_text(middle)})"
            gap = f"({axis.name} {_signed(-middle)})" if middle else axis.name
            if numbers.log:
                text += f" * {ratio}**{slope:g}" if axis.log else f" * exp({slope:g} * {gap})"
            else:
                text += f" {_signed(slope)} * " + (f"log{ratio}" if axis.log else gap)
        return text


def _on_steps(axis: NumberRange, text: str) -> str:
    """A formula for the nearest allowed number to another."""
    if not axis.step:
        return text
    if axis.whole and axis.step == 1:
        return f"round({text})"
    low, step = _text(axis.low), _text(axis.step)
    return f"{low} + {step} * round(({text} {_signed(-axis.low)}) / {step})"


def _below(axis: NumberRange, other: str) -> str:
    """A formula for the largest allowed number that is below another."""
    if axis.whole and axis.step == 1:
        return f"ceil({other}) - 1"
    if axis.step:
        steps = f"ceil(({other} {_signed(-axis.low)}) / {_text(axis.step)} - {APART}) - 1"
        return f"{_text(axis.low)} + {_text(axis.step)} * ({steps})"
    return f"{1 - APART} * ({other})" if axis.log else f"{other} - {APART * axis.width:.1g}"


def _above(axis: NumberRange, other: float) -> float:
    """An allowed number that leaves room for `other` below it."""
    if axis.step:
        return axis.low + axis.step * (math.floor((other - axis.low) / axis.step + APART) + 1)
    return other + 10 * APART * (abs(other) if axis.log else axis.width)


def _text(number: object) -> str:
    return f"{number:.12g}"


def _signed(number: float) -> str:
    return f"{'-' if number < 0 else '+'} {_text(abs(number))}"


def fitted_slopes(
    curve: Callable[[Floats], Floats],
    slopes: Floats,
    numbers: Sequence[int],
    games: tuple[Floats, Floats, Ints, Floats],
    weights: Floats,
) -> Floats:
    """One step of Gauss–Newton from `slopes`, after which those without support are dropped.

    games: each one's point x, its z, its case and its worth. numbers: the columns that may slope.
    Besides the slopes it fits each case's ease, and that some cases are more sensitive than others.
    """
    x, z, cases, worth = games
    centred = x - z @ slopes.T
    heights, nudges = curve(centred), NUDGE * np.eye(x.shape[1])[numbers]
    rises = np.array([heights - curve(centred + nudge) for nudge in nudges]).T / NUDGE
    by_slope = (rises[:, :, None] * z[:, None]).reshape(len(x), -1)
    y = worth - heights + by_slope @ slopes[numbers].ravel()
    table = np.column_stack([by_slope, heights[:, None] * z, heights, y])
    of_case = csr_array((weights, (cases, range(len(cases)))))
    table -= (of_case @ table / np.maximum(1e-300, of_case.sum(axis=1))[:, None])[cases]
    table *= np.sqrt(weights)[:, None]
    design, y, count = table[:, :-1], table[:, -1], by_slope.shape[1]

    prior = np.where(np.arange(design.shape[1]) < count, USUAL_SLOPE**-2, 1)
    covariance = np.linalg.inv(design.T @ design + np.diag(prior))
    found = covariance @ design.T @ y
    misfit = np.sum((y - design @ found) ** 2) / max(1, len(y) - len(np.unique(cases)) - len(found))
    kept = list(range(count))
    while kept:
        support = found[kept] ** 2 / np.diag(covariance)[kept]
        if support.min() > SUPPORT**2 * max(1, misfit):
            break
        weakest = kept.pop(support.argmin())  # the others, given that it is 0
        shares = covariance[weakest] / covariance[weakest, weakest]
        found -= shares * found[weakest]
        covariance -= np.outer(shares, covariance[weakest])
    slopes = np.zeros_like(slopes)
    slopes[numbers] = np.where(np.isin(range(count), kept), found[:count], 0).reshape(
        len(numbers), -1
    )
    return slopes
