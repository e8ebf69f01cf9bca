"""Links within a page. Each changes some keys of the address: see web/address.js."""

from urllib.parse import urlencode

import numpy as np

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.core.numbers import json_number
from ahc022.tester.stats import Floats
from ahc022.tester.store.run import Run
from ahc022.visualizer.scenes import case_ids


def link(**keys: str) -> str:
    return "?" + urlencode(keys, errors="replace")


def run_link(run: Run, *ranges: str) -> str:
    """To a run's table of cases, narrowed to these ranges."""
    return link(view="run", run=run.name, only=",".join(filter(None, ranges)))


def only_link(*ranges: str) -> str:
    """Narrows the table of cases that is on show."""
    return link(only=",".join(filter(None, ranges)))


def range_of(feature: str, values: Floats) -> str:
    """The range of a feature that holds these values, or "" if none is known."""
    known = values[np.isfinite(values)]
    return f"{feature}:{json_number(known.min())}:{json_number(known.max())}" if len(known) else ""


def case_links(games: CaseTable, beside: Run | None = None) -> list[str]:
    """For each game, the link that opens it."""
    runs = link(of=games.run.name, **{"with": beside.name if beside else ""})
    return [f"{runs}&case={name}" for name in case_ids(games.run)[games.rows]]
