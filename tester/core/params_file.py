"""Writing a table in the format of `ahc022.solver.table`."""

import math
from typing import Any

import tomlkit

from ahc022.solver.table import Rule, Table, Value


def tidy(table: Table) -> list[Rule]:
    """The same table without values that a later rule hides, so that retuning does not grow it."""
    rules = [Rule({})]
    for position, rule in enumerate(table):
        covering = [later for later in table[position + 1 :] if _covers(later, rule)]
        hidden = {name for later in covering for name in later.values}
        values = {name: typed(value) for name, value in rule.values.items() if name not in hidden}
        if rule.ranges == rules[-1].ranges:
            rules[-1] = Rule({**rules[-1].values, **values}, rule.ranges)
        elif values:
            rules.append(Rule(values, rule.ranges))
    return rules


def format_table(table: Table) -> str:
    top, *rules = tidy(table)
    entries = [
        {name: list(map(_end, span)) for name, span in rule.ranges.items()} | dict(rule.values)
        for rule in rules
    ]
    return tomlkit.dumps({**top.values, "rule": entries} if rules else top.values)


def _covers(outer: Rule, inner: Rule) -> bool:
    spans = (
        (inner.ranges.get(name, (-math.inf, math.inf)), span) for name, span in outer.ranges.items()
    )
    return all(low <= a and b <= high for (a, b), (low, high) in spans)


def _end(number: float) -> Any:
    return int(number) if float(number).is_integer() else number


def typed(value: Value) -> Value:
    """Text as a number, if the number prints as that very text: a solver sees what was typed."""
    for kind in (int, float):
        try:
            if isinstance(value, str) and str(number := kind(value)) == value:
                return number if math.isfinite(number) else value
        except (ValueError, OverflowError):
            continue
    return value
