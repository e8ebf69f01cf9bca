"""The report and the dashboard are sections of cards, which web/cards.html lays out."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from plotly.io.json import to_json_plotly

from ahc022.visualizer.pages import as_json
from ahc022.visualizer.report.grid import Grid


class Cell(NamedTuple):
    """value: what it sorts by. tone: a CSS class. heat: from 0 to 1, how green it is."""

    text: str
    value: float | None = None
    link: str = ""
    tone: str = ""
    heat: float = 0
    tags: Sequence[str] = ()


class Fact(NamedTuple):
    """One large figure. `done` is the share that a progress bar shows."""

    name: str
    value: Cell
    note: str = ""
    done: float | None = None


class DiffLine(NamedTuple):
    """`kind` is same, added, removed or gap. `old` and `new` are its line numbers."""

    kind: str
    old: int | str
    new: int | str
    text: str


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
    rows: Sequence[Mapping[str, str | Cell]] = ()
    text: Sequence[str] = ()
    sortable: bool = False
    cases: Grid | None = None
    code: Sequence[str] = ()
    lines: Sequence[DiffLine] = ()
    facts: Sequence[Fact] = ()
    wide: bool = False

    @property
    def bare(self) -> bool:
        """A card of text alone goes across the end of its section."""
        return not (self.figure or self.rows or self.cases or self.facts or self.wide)

    @cached_property
    def blob(self) -> bytes:
        """What a script draws the card from."""
        if self.figure:
            return to_json_plotly(self.figure).encode()
        return as_json(self.cases.to_json()) if self.cases else b""

    @property
    def blob_name(self) -> str:
        """By content, so that a live page knows what to draw again."""
        return hashlib.sha256(self.blob).hexdigest()[:16]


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
