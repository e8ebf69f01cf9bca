"""The names of the ways in which a contest adds up its cases. `stats.measures` defines them."""

from typing import Literal, get_args

Measure = Literal["total", "relative", "rank", "log"]
MEASURES: tuple[Measure, ...] = get_args(Measure)
DEFAULT_MEASURE: Measure = "relative"
