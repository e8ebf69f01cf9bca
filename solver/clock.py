"""The guard against the time limit. Work is budgeted by counts; this only cuts it short."""

import math
import time


class Clock:
    """Seconds since `start`, a `time.monotonic()` reading. With no start, time never runs out."""

    def __init__(self, start: float = math.inf) -> None:
        self.start = start
        self.expired = False

    def past(self, seconds: float) -> bool:
        late = time.monotonic() - self.start > seconds
        self.expired |= late
        return late
