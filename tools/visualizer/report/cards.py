"""The report and the dashboard are sections of cards, which web/cards.html lays out.

A link in a card changes some keys of the address: see web/address.js.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, NamedTuple
from urllib.parse import urlencode

import numpy as np
from plotly.io.json import to_json_plotly

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.core.conditions import Column
from ahc022.tester.core.files import digest_of
from ahc022.tester.core.numbers import json_number
from ahc022.tester.stats import Floats
from ahc022.tester.store.run import Run
from ahc022.visualizer.pages import as_json
from ahc022.visualizer.scenes import case_ids

TALLEST_BESIDE = 600  # pixels

Example = tuple[CaseTable, int]
"""A game: a table, and its row there."""

DiffLine = tuple[str, int | str, int | str, str]
"""Its kind (same, added, removed or gap), its old and new line numbers, and its text."""


class CaseColumn(NamedTuple):
    """A column of a `CaseList`. A missing value sorts last, and shows as a dash.

    feature: the name by which a link narrows the table. tones: a CSS class for some rows.
    instead: for some rows, a text to show in place of the value.
    beside: a click on one of its cells opens the case beside this run's game.
    """

    title: str
    values: Column | Sequence[Any]
    decimals: int | None = None
    signed: bool = False
    text: bool = False
    feature: str = ""
    tones: Mapping[int, str] = {}
    instead: Mapping[int, str] = {}
    beside: str = ""


@dataclass
class CaseList:
    """A large table with a row for each case, which web/cases.js sorts, narrows and opens.

    games: what a click on each row opens. caption: how the rows come until the user sorts them.
    more: further lists for the script.
    """

    games: Sequence[Example]
    columns: list[CaseColumn]
    caption: str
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
            "caption": self.caption,
        }


def _plain(values: Column | Sequence[Any]) -> list[Any]:
    return list(map(json_number, values if isinstance(values, Sequence) else values.tolist()))


class Entry(NamedTuple):
    """A cell of a small table. It sorts by `value`. `tone` is a CSS class, and `heat` how green."""

    text: str
    value: float | None = None
    link: str = ""
    tone: str = ""
    heat: float = 0
    tags: Sequence[str] = ()


class Fact(NamedTuple):
    """One large figure. `done` is the share that a progress bar shows."""

    name: str
    text: str
    note: str = ""
    done: float | None = None
    link: str = ""
    tone: str = ""


@dataclass(eq=False)
class Card:
    """A title and its text over a Plotly figure, a small table, a table of cases or a diff.

    rows: the small table, by heading; the headings in `text` are aligned left.
    code: lines to copy into a command. facts: a row of figures, in place of all that.
    """

    title: str
    note: str = ""
    figure: Mapping[str, Any] | None = None
    verdict: str = ""
    warning: str = ""
    rows: Sequence[Mapping[str, str | Entry]] = ()
    text: Sequence[str] = ()
    sortable: bool = False
    cases: CaseList | None = None
    code: Sequence[str] = ()
    lines: Sequence[DiffLine] = ()
    facts: Sequence[Fact] = ()
    wide: bool = False

    @property
    def bare(self) -> bool:
        """Whether it has only text. Such a card goes at the end of its section."""
        return not (self.figure or self.rows or self.cases or self.facts or self.wide)

    @property
    def has_own_row(self) -> bool:
        """A tall chart needs one, or it would leave a large gap in the card beside it."""
        height = self.figure["layout"].get("height", 0) if self.figure else 0
        return self.wide or self.bare or height > TALLEST_BESIDE

    @cached_property
    def blob(self) -> bytes:
        """What a script draws the card from."""
        if self.figure:
            return to_json_plotly(self.figure).encode()
        return as_json(self.cases.to_json()) if self.cases else b""

    @property
    def blob_name(self) -> str:
        """It changes with the content, so that a live page knows what to draw again."""
        return digest_of(self.blob)[:16]


@dataclass
class Section:
    """Either cards, or tabs of cards."""

    title: str
    cards: Sequence[Card] = ()
    tabs: Mapping[str, Sequence[Card]] = field(default_factory=dict)


def cards_of(sections: Sequence[Section]) -> list[Card]:
    return [card for s in sections for group in (s.cards, *s.tabs.values()) for card in group]


def blobs_of(sections: Sequence[Section]) -> dict[str, bytes]:
    return {card.blob_name: card.blob for card in cards_of(sections) if card.blob}


def link(**keys: str) -> str:
    return "?" + urlencode(keys, errors="replace")


def run_link(run: Run, *ranges: str) -> str:
    """A link to a run's table of cases, narrowed to these ranges."""
    return link(view="run", run=run.name, only=",".join(filter(None, ranges)))


def only_link(*ranges: str) -> str:
    """A link that narrows the table of cases on the page."""
    return link(only=",".join(filter(None, ranges)))


def range_of(feature: str, values: Floats) -> str:
    """The range of a feature that holds these values, or "" if none is known."""
    known = values[np.isfinite(values)]
    return f"{feature}:{json_number(known.min())}:{json_number(known.max())}" if len(known) else ""


def case_links(games: CaseTable, beside: Run | None = None) -> list[str]:
    """For each game, the link that opens it."""
    runs = link(of=games.run.name, **{"with": beside.name if beside else ""})
    return [f"{runs}&case={name}" for name in case_ids(games.run)[games.rows]]
