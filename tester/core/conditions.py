"""Formulas and conditions on cases, such as `Q / N`, `N=100-256` and `status!=AC`.

They are parsed, and never run as code.
"""

import math
import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ahc022.solver import formula
from ahc022.solver.errors import UserError
from ahc022.tester.core.text import half_width

ON_ARRAYS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "//": np.floor_divide,
    "%": np.mod,
    "**": np.power,
    "min": np.minimum,
    "max": np.maximum,
} | {name: getattr(np, name) for name in ("negative", *formula.OF_ONE)}
Ranges = Mapping[str, tuple[float, float]]
Column = NDArray[Any]

NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
RANGE = re.compile(rf"({NUMBER})(?:\s*[-–:]\s*({NUMBER}))?")
CONDITION = re.compile(r"([^<>=!]+)(<=|>=|!=|==|=|<|>)(.*)")
NEXT_CONDITION = re.compile(r",(?![^()]*\))(?=(?:[^,<>=(]|\([^<>=]*\))+[<>=])")
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def evaluate(text: str, value_of: Callable[[str], Any]) -> Any:
    """`value_of` gives a name's number, or array of them. Where there is no value, it is NaN."""
    tree = formula.parse(text)
    with np.errstate(all="ignore"):
        value = formula.evaluate(tree, lambda name: np.asarray(value_of(name), float), ON_ARRAYS)
    return np.where(np.isfinite(value), value, np.nan)


class Condition(NamedTuple):
    """`subject` is a column's name, or a formula of columns."""

    subject: str
    sign: str
    value: str

    def __str__(self) -> str:
        return "".join(self)

    def holds(self, column_of: Callable[[str], Column]) -> NDArray[np.bool_]:
        """For each case. `column_of` refuses a name that it does not know."""
        column = computed(self.subject, column_of)
        if self.sign in ORDERS:
            return ORDERS[self.sign](column, self._bound(is_text(column)))
        if is_text(column):
            wanted = {word.strip().lower() for word in self.value.split(",")}
            found = np.array([text.lower() in wanted for text in column], dtype=bool)
        else:
            found = np.any([(low <= column) & (column <= high) for low, high in self._spans()], 0)
        return ~found if self.sign == "!=" else found

    def span(self) -> tuple[float, float]:
        """The one range of numbers that meets it, with both ends."""
        if self.sign in ORDERS:
            end, away = self._bound(), math.inf if ">" in self.sign else -math.inf
            low, high = sorted([end if "=" in self.sign else math.nextafter(end, away), away])
            return low, high
        if self.sign == "!=" or len(spans := self._spans()) > 1:
            raise UserError(f"{self}: give one value or one range here, as in {self.subject}=1-9")
        return float(spans[0][0]), float(spans[0][1])

    def _bound(self, of_text: bool = False) -> float:
        if of_text or not re.fullmatch(NUMBER, self.value):
            raise UserError(f"{self}: {self.sign} compares a column of numbers with one number")
        return _number(self.value)

    def _spans(self) -> list[tuple[float, float]]:
        spans = []
        for word in map(str.strip, self.value.split(",")):
            if not (ends := RANGE.fullmatch(word.replace("..", ":"))):
                raise UserError(f"{self}: expected a number or LOW-HIGH, got {word!r}")
            spans.append((_number(ends[1]), _number(ends[2] or ends[1])))
            if spans[-1][0] > spans[-1][1]:
                raise UserError(f"{self}: a range goes from low to high, got {word!r}")
        return spans


def parse_conditions(words: Iterable[str]) -> list[Condition]:
    """A comma joins conditions, or the values of one."""
    conditions = []
    for text in (part for word in words for part in NEXT_CONDITION.split(half_width(word))):
        if not (match := CONDITION.fullmatch(text)):
            raise UserError(f"expected a condition such as NAME=1-9 or NAME>0, got {text!r}")
        conditions.append(Condition(*(part.strip() for part in match.groups())))
    return conditions


def computed(subject: str, column_of: Callable[[str], Column]) -> Column:
    """The column of that name, or else the value of that formula."""
    try:
        return column_of(subject)
    except UserError:
        if re.fullmatch(r"\s*[^\W\d][\w.]*\s*", subject):
            raise

    def numbers(name: str) -> Column:
        if is_text(column := column_of(name)):
            raise UserError(f"{subject}: {name} is not a column of numbers")
        return column

    if not (value := evaluate(subject, numbers)).ndim:
        raise UserError(f"{subject!r} names no column")
    return value


def parse_ranges(words: Iterable[str], features: Sequence[str]) -> dict[str, tuple[float, float]]:
    """Conditions as one range for each feature that they name."""
    ranges: dict[str, tuple[float, float]] = {}
    for condition in parse_conditions(words):
        name, (low, high) = feature_named(condition.subject, features), condition.span()
        before = ranges.get(name, (low, high))
        ranges[name] = (max(low, before[0]), min(high, before[1]))
    return ranges


def feature_named(name: str, features: Sequence[str]) -> str:
    """The feature that a user means, in whatever case they typed it."""
    found = name if name in features else {f.lower(): f for f in features}.get(name.lower())
    if found is None:
        known = f"only {', '.join(features)}" if features else "and the settings name no features"
        raise UserError(f"cases have no {name}, {known}")
    return found


def inside(features: Mapping[str, float], ranges: Ranges) -> bool:
    return all(low <= features.get(name, low) <= high for name, (low, high) in ranges.items())


def is_text(column: Column) -> bool:
    return column.dtype.kind in "UO"


def _number(text: str) -> float:
    """Whole numbers stay exact, as a 64-bit seed does not fit a float."""
    return int(text) if text.removeprefix("-").isdecimal() and len(text) <= 20 else float(text)
