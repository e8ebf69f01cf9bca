"""Spending a budget of trials or of time on the searches of a study."""

import time
from collections import deque
from collections.abc import Mapping

from ahc022.tester.tuning.progress import Progress
from ahc022.tester.tuning.search import Search


def spend(
    searches: Mapping[str, Search], trials: float, seconds: float, progress: Progress
) -> None:
    """Give each band `trials` more, in turn, so that an early end leaves them all about as far."""
    began = time.monotonic()
    waiting = deque((label, 0) for label in searches if trials)
    width = max(map(len, searches))
    while waiting and time.monotonic() - began < seconds:
        label, played = waiting.popleft()
        search = searches[label]
        band = f"{label:<{width}}  " if len(searches) > 1 else ""
        if (entry := search.step()) is None:
            progress.say(f"{band}Every set of values has been tried.")
            continue
        if played + 1 < trials:
            waiting.append((label, played + 1))
        if standings := search.standings():
            elapsed = (time.monotonic() - began) / seconds
            done = max(elapsed, (progress.trials + 1) / (trials * len(searches)))
            progress.trial(band, entry, standings, done)
