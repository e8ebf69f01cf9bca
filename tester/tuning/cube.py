"""The space as arrays: a point is a row, with a column for each parameter.

A number is its place in its range, from 0 to 1 on its own scale. A choice is its index. NaN is a
parameter that is unset, or that nothing reads.
"""

import numpy as np

from ahc022.solver.table import Value
from ahc022.tester.stats import Floats
from ahc022.tester.tuning import Values
from ahc022.tester.tuning.space import Choices, Numbers, Space, contains

DIGITS = 4
LEVELS = 41


class NumberRange:
    """The range of a numeric parameter, which turns numbers into places and back."""

    def __init__(self, dimension: Numbers) -> None:
        self.low, self.high, self.step = dimension.low, dimension.high, dimension.step
        self.log, self.whole = dimension.log, isinstance(dimension.step, int)
        ends = np.array([self.low, self.high], float)
        self._first, last = np.log(ends) if self.log else ends
        self.width = last - self._first

    def place(self, numbers: Floats) -> Floats:
        return ((np.log(numbers) if self.log else numbers) - self._first) / (self.width or 1)

    def other_place(self, places: Floats) -> Floats:
        """The places on the other scale, linear for log and log for linear; 0 if there is none."""
        if self.log:
            return np.expm1(places * self.width) / (np.expm1(self.width) or 1)
        ratio = self.width / self.low if self.low > 0 else 0
        return np.log1p(places * ratio) / (np.log1p(ratio) or 1)

    def number(self, places: Floats) -> Floats:
        """The nearest allowed number, with no more digits than the range needs."""
        numbers = self._first + np.clip(places, 0, 1) * self.width
        numbers = np.exp(numbers) if self.log else numbers
        if self.step:
            numbers = self.low + self.step * np.round((numbers - self.low) / self.step)
        elif width := float(self.high - self.low):
            size = np.minimum(width, numbers) if self.log else width
            unit = 10.0 ** (np.floor(np.log10(size)) + 1 - DIGITS)
            numbers = unit * np.round(numbers / unit)
        return np.clip(numbers, self.low, self.high)

    def value(self, place: float) -> Value:
        number = float(self.number(np.array(place)))
        if self.whole:
            return round(number)
        if self.step:  # 0.1 + 0.2 and -0.3 + 3 * 0.1 are not what a person would write
            number = round(number, 12 - int(np.log10(self.high - self.low))) + 0.0
        return min(max(float(f"{number:.14g}"), self.low), self.high)


class Cube:
    """A space that turns values into points and back, and makes new points."""

    def __init__(self, space: Space) -> None:
        self.space, self.names = space, list(space.dimensions)
        self.axes: dict[int, NumberRange] = {}
        self.choices: dict[int, list[Value]] = {}
        for column, dimension in enumerate(space.dimensions.values()):
            if isinstance(dimension, Choices):
                self.choices[column] = [c for c in dimension.choices if c is not None]
            else:
                self.axes[column] = NumberRange(dimension)
        self.movable = [column for column, axis in self.axes.items() if axis.width]
        [self.start] = self.points([space.start])
        middle = [0.0 if column in self.choices else 0.5 for column in range(len(self.names))]
        self._fallback = np.where(np.isnan(self.start), middle, self.start)

    def points(self, each: list[Values]) -> Floats:
        """The point of each set of values. A value that lies outside the space becomes NaN."""
        points = np.full((len(each), len(self.names)), np.nan)
        for column, (name, dimension) in enumerate(self.space.dimensions.items()):
            rows = [
                k for k, one in enumerate(each) if name in one and contains(dimension, one[name])
            ]
            values = [each[row][name] for row in rows]
            if column in self.choices:
                points[rows, column] = list(map(self.choices[column].index, values))
            else:
                points[rows, column] = self.axes[column].place(np.array(values, float))
        return points

    def values(self, point: Floats) -> dict[str, Value]:
        columns = np.flatnonzero(~np.isnan(point)).tolist()
        return {self.names[column]: self.value(column, point[column]) for column in columns}

    def value(self, column: int, place: float) -> Value:
        if column in self.choices:
            return self.choices[column][int(place)]
        if place == self.start[column] and not self.axes[column].whole:
            return self.space.start[self.names[column]]  # with all of its digits
        return self.axes[column].value(place)

    def legal(self, points: Floats) -> Floats:
        """Each point moved onto allowed values. Those that break an order are left out."""
        points, numbers = self._filled(points), {}
        for column, axis in self.axes.items():
            places = points[:, column]
            numbers[self.names[column]] = number = axis.number(places)
            points[:, column] = np.where(places == self.start[column], places, axis.place(number))
        kept = np.ones(len(points), bool)
        for low, high in self.space.orders:
            kept &= numbers[low] < numbers[high]
        return self.masked(points[kept])

    def masked(self, points: Floats) -> Floats:
        """The points with NaN for each parameter that nothing reads. Only choices decide that."""
        if self.space.matters is Space._field_defaults["matters"]:
            return points
        points, columns = points.copy(), list(self.choices)
        ways, which = np.unique(self._filled(points)[:, columns], axis=0, return_inverse=True)
        for k, way in enumerate(ways):
            chosen = {self.names[c]: self.value(c, i) for c, i in zip(columns, way, strict=True)}
            unread = [not self.space.matters(name, chosen) for name in self.names]
            points[np.ix_(which.ravel() == k, unread)] = np.nan
        return points

    def anywhere(self, count: int, rng: np.random.Generator) -> Floats:
        """Points spread over the whole space. These and the next two have yet to be made legal."""
        points = rng.random((count, len(self.names)))
        for column, choices in self.choices.items():
            points[:, column] = rng.integers(len(choices), size=count)
        return points

    def around(
        self, centres: Floats, widths: Floats, shares: Floats, rng: np.random.Generator
    ) -> Floats:
        """A neighbour of each centre: that share of its parameters move, by about that width."""
        centres, shape, columns = self._filled(centres), centres.shape, list(self.choices)
        moved = centres + widths[:, None] * rng.choice([-1, 1], shape) * rng.uniform(
            0.5, 1.5, shape
        )
        moved[:, columns] = self.anywhere(len(moved), rng)[:, columns]
        return np.where(rng.random(shape) < shares[:, None], moved, centres)

    def line(self, point: Floats, column: int, reach: float | None = None) -> Floats:
        """The point with this parameter all over its range, or within `reach` of where it is."""
        if column in self.choices:
            levels = np.arange(len(self.choices[column]), dtype=float)
        elif reach:
            levels = point[column] + np.linspace(-reach, reach, LEVELS)
        else:
            levels = np.linspace(0, 1, LEVELS)
        points = np.tile(point, (len(levels), 1))
        points[:, column] = levels
        return points

    def _filled(self, points: Floats) -> Floats:
        return np.where(np.isnan(points), self._fallback, points)


def keys(points: Floats) -> list[bytes]:
    """A key for each point, which is equal for points that are the same."""
    return [row.tobytes() for row in np.nan_to_num(points, nan=-1).round(10) + 0.0]


def distinct(points: Floats) -> Floats:
    """The points without repeats, in the order in which they first come."""
    return points[np.sort(np.unique(keys(points), return_index=True)[1])]
