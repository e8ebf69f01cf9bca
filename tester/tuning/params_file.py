"""Writing a table in the format of `ahc022.solver.table`."""

import math
from typing import Any

import tomli_w

from ahc022.solver.table import Rule, Table
from ahc022.tester.tuning.space import typed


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
    blocks = [tomli_w.dumps(dict(top.values))]
    for rule in rules:
        ranges = (
            f"{name} = [{_end(low)}, {_end(high)}]\n" for name, (low, high) in rule.ranges.items()
        )
        blocks.append(f"[[rule]]\n{''.join(ranges)}{tomli_w.dumps(dict(rule.values))}")
    return "\n".join(filter(None, blocks))


def _covers(outer: Rule, inner: Rule) -> bool:
    spans = (
        (inner.ranges.get(name, (-math.inf, math.inf)), span) for name, span in outer.ranges.items()
    )
    return all(low <= a and b <= high for (a, b), (low, high) in spans)


def _end(number: float) -> Any:
    return int(number) if float(number).is_integer() else number
