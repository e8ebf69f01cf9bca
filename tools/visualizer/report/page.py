"""The report's page: sections of cards."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from ahc022.visualizer.pages import render


@dataclass(eq=False)
class Card:
    """A title and its text over one of: a Plotly figure, a small table, a run's table of cases.

    rows: the small table, by heading; the headings in `text` are aligned left.
    pages: by row of `cases`, the page that a click opens.
    """

    title: str
    note: str = ""
    figure: Mapping[str, Any] | None = None
    verdict: str = ""
    rows: Sequence[Mapping[str, str]] = ()
    text: Sequence[str] = ()
    cases: Mapping[str, Any] | None = None
    pages: Mapping[int, str] = field(default_factory=dict)
    wide: bool = False

    @property
    def bare(self) -> bool:
        """A card of text alone goes across the end of its section."""
        return not (self.figure or self.rows or self.cases)


@dataclass
class Section:
    """Either cards, or tabs of cards."""

    title: str
    cards: Sequence[Card] = ()
    tabs: Mapping[str, Sequence[Card]] = field(default_factory=dict)


def report_page(title: str, sections: Sequence[Section]) -> str:
    cards = [c for s in sections for group in (s.cards, *s.tabs.values()) for c in group]
    names = {card: f"card{number}" for number, card in enumerate(cards)}
    blobs = {}
    for card, name in names.items():
        if content := card.figure or card.cases:
            blobs[name] = to_json_plotly(content).encode()
        blobs |= {f"{name}-{row}": page.encode() for row, page in card.pages.items()}
    return render(
        "web/report", blobs, title=title, sections=sections, names=names, plotly=get_plotlyjs()
    )
