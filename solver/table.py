"""Parameter tables: values that may depend on L, N and S.

As TOML, top-level values hold everywhere, and each `[[rule]]` holds inside its ranges, both ends
included. Later rules override earlier ones. A value may be a formula.

    stop = "6 + 0.01 * N"

    [[rule]]
    S = [1, 9]
    pattern = "ripples"
"""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ahc022.solver.errors import UserError
from ahc022.solver.formula import names_in
from ahc022.solver.value_text import formula_in, plain, result_of

Value = int | float | str


class Rule(NamedTuple):
    values: Mapping[str, Value]
    ranges: Mapping[str, tuple[float, float]] = {}


Table = Sequence[Rule]


def values_for(table: Table, features: Mapping[str, float]) -> dict[str, Value]:
    """The values that hold for a case with these features, such as {"L": 10, "N": 60, "S": 1}.

    They are as the solver gets them, so a formula has become its result.
    """
    values: dict[str, Value] = {}
    for rule in table:
        if unknown := rule.ranges.keys() - features.keys():
            raise UserError(f"a rule has a range for {min(unknown)}, which cases do not have")
        if all(low <= features[name] <= high for name, (low, high) in rule.ranges.items()):
            values.update(rule.values)
    return {name: _on_case(name, value, features) for name, value in values.items()}


def _on_case(name: str, value: Value, features: Mapping[str, float]) -> Value:
    if not isinstance(value, str):
        return value
    if (tree := formula_in(value, features)) is None:
        return plain(value)
    if (result := result_of(tree, features)) is None:
        case = ", ".join(f"{each}={features[each]:g}" for each in sorted(names_in(tree)))
        raise UserError(
            f"{name} = {value!r} has no value on a case with {case}. Look for a division by 0, "
            "a number that is too large, or a log, root or power of a number that is too small"
        )
    return result


def parse_assignments(assignments: Iterable[str]) -> Rule:
    """`NAME=VALUE` words as a rule that holds everywhere."""
    values: dict[str, Value] = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not (name.strip() and equals):
            raise UserError(f"expected NAME=VALUE, got {assignment!r}")
        values[name.strip()] = value.strip()
    return Rule(values)


def parse_table(text: str, source: str) -> list[Rule]:
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{source}: {error}") from None
    rules = document.pop("rule", [])
    if not (isinstance(rules, list) and all(isinstance(rule, dict) for rule in rules)):
        raise UserError(f"{source}: write each rule under its own [[rule]] heading")
    return [_parse_rule(entries, source) for entries in [document, *rules]]


def _parse_rule(entries: dict[str, Any], source: str) -> Rule:
    values: dict[str, Value] = {}
    ranges: dict[str, tuple[float, float]] = {}
    for name, entry in entries.items():
        match entry:
            case [int() | float() as low, int() | float() as high] if low <= high:
                ranges[name] = (low, high)
            case int() | float() | str():
                values[name] = entry
            case _:
                raise UserError(f"{source}: {name} must be a value or [low, high], got {entry!r}")
    return Rule(values, ranges)
