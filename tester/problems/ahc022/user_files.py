"""The user's own patterns and decoders, as a table names them."""

from collections.abc import Callable

from ahc022.solver.table import Rule, Table, Value


def named_in(table: Table) -> list[str]:
    values = (str(value) for rule in table for value in rule.values.values())
    return list(dict.fromkeys(value for value in values if value.lower().endswith(".py")))


def renamed(table: Table, rename: Callable[[str], object]) -> list[Rule]:
    """The table with another name for each file."""
    names: dict[Value, str] = {name: str(rename(name)) for name in named_in(table)}
    return [
        Rule({key: names.get(value, value) for key, value in rule.values.items()}, rule.ranges)
        for rule in table
    ]
