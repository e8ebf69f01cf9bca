"""Converting numbers to and from text and JSON."""

import math
from collections.abc import Mapping
from typing import Any

LARGEST_EXACT = 2**53  # beyond this, floats skip some integers


def json_number(value: Any) -> Any:
    """The value for JSON: a whole number becomes an integer, and NaN or infinity None."""
    if hasattr(value, "item"):  # a number of numpy, which `judge` must start without
        value = value.item()
    if isinstance(value, float):
        return int(value) if value.is_integer() else value if math.isfinite(value) else None
    return value


def number_or_text(text: str) -> float | str:
    try:
        value = float(text)
    except ValueError:
        return text
    if not math.isfinite(value):
        return text
    return int(value) if value.is_integer() and abs(value) < LARGEST_EXACT else value


def exact_number_or_text(text: str) -> float | str:
    """As `number_or_text`, but a long integer keeps all its digits."""
    value = number_or_text(text)
    if isinstance(value, float) and text.lstrip("+-").isdecimal():
        return int(text)
    return value


def plain_tree(value: Any) -> Any:
    """A copy of nested dicts and lists, with `json_number` applied to every value."""
    if isinstance(value, Mapping):
        return {key: plain_tree(item) for key, item in value.items()}
    return list(map(plain_tree, value)) if isinstance(value, list | tuple) else json_number(value)
