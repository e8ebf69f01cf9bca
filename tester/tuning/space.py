"""The search space: which parameters vary, over what, and when each one matters.

It is read from `--param NAME=SPEC`, or from `[params]` in the settings file.
"""

import math
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from ahc022.solver.errors import UserError
from ahc022.solver.table import Table, Value, values_for
from ahc022.tester.core.case import Case
from ahc022.tester.core.params_file import typed
from ahc022.tester.tuning import Values

Choices = CategoricalDistribution
Numbers = FloatDistribution | IntDistribution
Dimension = Numbers | Choices
FORMS = "LOW:HIGH, LOW:HIGH:STEP, LOW:HIGH:log or choices such as A,B,C"
LARGEST = 1e15
MOST_STEPS = 1e6


class Space(NamedTuple):
    """The parameters that a search varies, with the range or the choices of each."""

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
            if isinstance(value, int | float) and not isinstance(dimension, Choices):
                value = min(max(value, dimension.low), dimension.high)
                value = round(value) if isinstance(dimension, IntDistribution) else value
            if value is not None and contains(dimension, value):
                moved[name] = value
        return self.baseline(moved) or (moved if self.holds(moved) else {})


def contains(dimension: Dimension, value: Value) -> bool:
    if isinstance(dimension, Choices):
        return value in dimension.choices
    if isinstance(value, str) or not dimension.low <= value <= dimension.high:
        return False
    return (
        not dimension.step
        or abs(math.remainder((value - dimension.low) / dimension.step, 1)) < 1e-9
    )


def describe(dimension: Dimension) -> str:
    if isinstance(dimension, Choices):
        return "one of " + ", ".join(map(str, dimension.choices))
    kind = "an integer" if isinstance(dimension, IntDistribution) else "a number"
    scale = " on a log scale" if dimension.log else ""
    if dimension.step and not (isinstance(dimension, IntDistribution) and dimension.step == 1):
        scale = f" in steps of {dimension.step:.12g}"
    return f"{kind} from {dimension.low:.12g} to {dimension.high:.12g}{scale}"


def gather(words: Sequence[str], table: Mapping[str, Any]) -> dict[str, str]:
    """Each parameter's spec as text. The command line, if it has any, replaces the file's."""
    if not words:
        return {name: _as_text(name, entry) for name, entry in table.items()}
    specs: dict[str, str] = {}
    for word in words:
        name, _, spec = (part.strip() for part in word.partition("="))
        if name in specs:
            raise UserError(f"--param {name} is given twice")
        specs[name] = spec
    return specs


def parse(name: str, spec: str, kind: type | None = None) -> Dimension:
    """The dimension that a spec describes. With no `kind`, two whole ends mean an integer."""
    if ":" not in spec:
        choices = [choice.strip() for choice in spec.split(",") if choice.strip()]
        if "," not in spec or not choices:
            raise UserError(f"{name}: expected {FORMS}, got {spec!r}")
        return Choices(list(dict.fromkeys(map(typed, choices))))
    words = [part.strip().lower() for part in spec.split(":")]
    if log := words[2:] == ["log"]:
        words.pop()
    figures = [number for number in map(_number, words) if not isinstance(number, str)]
    if len(figures) < len(words) or len(words) > 3:
        raise UserError(f"{name}: expected {FORMS}, got {spec!r}")
    if kind is None:
        kind = int if all(re.fullmatch("[+-]?[0-9]+", word) for word in words) else float
    return numbers(name, figures[0], figures[1], kind, log, *figures[2:])


def numbers(
    name: str, low: float, high: float, kind: type, log: bool, step: float | None = None
) -> Dimension:
    if not -LARGEST <= low <= high <= LARGEST:
        raise UserError(f"{name}: a range goes from low to high, within ±{LARGEST:g}")
    if log and low <= 0:
        raise UserError(f"{name}: a log scale must start above 0, got {low:g}")
    if step is not None and not (high - low) / MOST_STEPS < step <= (high - low) * (1 + 1e-9):
        raise UserError(f"{name}: a step of {step:g} does not fit from {low:g} to {high:g}")
    with warnings.catch_warnings(action="ignore"):  # that the last step ends below `high`
        if kind is float:
            return FloatDistribution(low, high, log=log, step=step)
        if low % 1 or high % 1 or (step or 1) % 1:
            raise UserError(f"{name} is an integer, so its range needs whole numbers")
        return IntDistribution(int(low), int(high), log=log, step=int(step or 1))


def ordered(specs: Mapping[str, str]) -> tuple[dict[str, str], list[tuple[str, str]]]:
    """The specs with numbers at both ends, and the pairs of parameters that must keep an order.

    An end may name another parameter, as in COLD=0.1:HOT. That one's own end takes its place.
    """
    ranges = {k: [part.strip() for part in v.split(":")] for k, v in specs.items() if ":" in v}
    orders, plain = [], dict(specs)
    for name, words in ranges.items():
        ends = words[:2]
        for side, word in enumerate(words[:2]):
            if word in ranges:
                orders.append((name, word) if side else (word, name))
            for _ in ranges:
                ends[side] = ranges.get(ends[side], ends)[side]
            if ends[side] in specs:
                raise UserError(f"{name}: {word} needs a range with a number at that end")
        plain[name] = ":".join([*ends, *words[2:]])
    return plain, orders


def external_space(specs: Mapping[str, str], start: Table, cases: Sequence[Case]) -> Space:
    if not specs:
        raise UserError("say what to tune: --param NAME=LOW:HIGH, or [params] in ahc022.toml")
    given = common([values_for(start, case.features) for case in cases])
    dimensions, known = {}, {}
    for name, spec in specs.items():
        if not re.fullmatch(r"[^\W\d]\w*", name, re.ASCII):
            raise UserError(f"{name!r} cannot name an environment variable")
        value = typed(given.get(name, ""))
        if ":" in spec and isinstance(value, str):
            value = _number(value)
        fractional = isinstance(value, float) and not value.is_integer()
        dimensions[name] = parse(name, spec, float if fractional else None)
        if name in given:
            known[name] = value
    return Space(dimensions, known)


def common(settings: Sequence[Mapping[str, Value]]) -> dict[str, Value]:
    """The values that are the same on every case."""
    first, *rest = settings
    return {name: v for name, v in first.items() if all(other.get(name) == v for other in rest)}


def _number(text: str) -> Value:
    try:
        return float(text)
    except ValueError:
        return text


def _as_text(name: str, entry: Any) -> str:
    """A TOML entry in the command line's form. Two numbers are a range, as in a [[rule]]."""
    match entry:
        case str():
            return entry
        case [bool(), *_]:
            return ",".join(str(choice).lower() for choice in entry) + ","
        case [int() | float(), int() | float()] | [int() | float(), int() | float(), "log"]:
            return ":".join(map(str, entry))
        case [_, *_] if all(re.fullmatch(r"[^,:\[{]+", str(choice)) for choice in entry):
            return ",".join(map(str, entry)) + ","
    raise UserError(f"[params] {name}: expected {FORMS}, in quotes; got {entry!r}")
