"""A word on the terminal about the one wait that has no progress bar."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

PATIENCE = 2.0  # seconds
NOTE = "Loading our solver. The first time after an install, it has to be compiled."


@contextmanager
def compile_notice() -> Iterator[None]:
    """To go round whatever loads the solver's kernels. Nothing is said if that is quick."""
    timer = threading.Timer(PATIENCE, print, [NOTE], {"file": sys.stderr})
    if sys.stderr.isatty():
        timer.start()
    try:
        yield
    finally:
        timer.cancel()
