"""A large table with a row for each case, which web/grid.js sorts, narrows and opens."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.core.conditions import Column as Values
from ahc022.tester.core.numbers import json_number
from ahc022.visualizer.scenes import case_ids

Example = tuple[CaseTable, int]
"""A game: a table, and its row there."""


class Column(NamedTuple):
    """A missing value sorts last, and shows as its row's entry of `instead`, or as a dash.

    feature: the name by which a link narrows the table. tones: a CSS class for some rows.
    beside: a click on one of its cells opens the case beside this run's game.
    """

    title: str
    values: Values | Sequence[Any]
    decimals: int | None = None
    signed: bool = False
    text: bool = False
    feature: str = ""
    tones: Mapping[int, str] = {}
    instead: Mapping[int, str] = {}
    beside: str = ""


@dataclass
class Grid:
    """`games` are what a click on each row opens. `more` holds further lists for the script."""

    games: Sequence[Example]
    columns: list[Column]
    more: dict[str, list[str]] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        ids, seen, columns = cache(case_ids), Counter[str](), []
        for column in self.columns:
            seen[title := column.title] += 1  # The address names a column by its title.
            title += f" ({seen[title]})" if seen[title] > 1 else ""
            columns.append(column._asdict() | {"title": title, "values": _plain(column.values)})
        played = [(games.run, games.rows[row]) for games, row in self.games]
        return self.more | {
            "runs": [run.name for run, _ in played],
            "cases": [ids(run)[row] for run, row in played],
            "titles": [f"Seed {run.cases['seed'][row]}" for run, row in played],
            "columns": columns,
        }


def label_columns(examples: Sequence[Example]) -> list[Column]:
    """Each case's seed and features."""
    records = [games.run.cases[games.rows[row]] for games, row in examples]
    seeds = [str(record["seed"]) for record in records]  # JavaScript's numbers cannot hold 64 bits
    columns = [Column("seed", seeds)]
    for name in examples[0][0].run.problem.features if examples else ():
        values = [record[name] if name in record.dtype.fields else None for record in records]
        columns.append(Column(name, values, feature=name))
    return columns


def _plain(values: Values | Sequence[Any]) -> list[Any]:
    return list(map(json_number, values if isinstance(values, Sequence) else values.tolist()))
