"""Measuring how much of a machine a game had. A solver that stops by the clock depends on that."""

import os
import platform
import statistics
import time

from ahc022.tester.core.files import digest
from ahc022.tester.core.game import Outcome

SHORTEST = 0.025  # seconds of a game whose load can be measured
TRIES = 3
WORK = 3**600, 2**120 + 1, 3**600 + 2
"""Arguments that keep `pow` busy for about 0.3 ms. A Python loop varies by 5% between processes."""


def with_load(outcome: Outcome) -> Outcome:
    """The outcome with its `load`. Call it in the worker, straight after the game."""
    if outcome.status != "AC" or outcome.seconds < SHORTEST or not outcome.cpu:
        return outcome
    times = []
    for _ in range(TRIES):
        start = time.thread_time()
        pow(*WORK)
        times.append(time.thread_time() - start)
    speed = 1e-3 / max(statistics.median(times), 1e-9)
    return outcome._replace(load=(outcome.cpu / outcome.seconds, speed))


def machine_name(cluster: str) -> str:
    """A digest that stands for this machine or cluster, and hides its real name."""
    return digest(cluster or [platform.node(), platform.machine(), os.cpu_count()])
