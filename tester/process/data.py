"""The `[DATA] x = y` lines of a solver's stderr."""

import re

from ahc022.tester.core.numbers import number_or_text

DATA_LINE = re.compile(rb"\[DATA\][ \t]*([^\s=]{1,40})[ \t]*=[ \t]*([^\r\n]{0,200})")
MAX_DATA_NAMES = 100


def data_values(stderr: bytes) -> dict[str, float | str]:
    """The last value of each name."""
    last = dict(DATA_LINE.findall(stderr))
    return {
        name.decode(errors="replace"): number_or_text(value.decode(errors="replace").strip())
        for name, value in list(last.items())[:MAX_DATA_NAMES]
    }
