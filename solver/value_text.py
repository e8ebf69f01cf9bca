"""What the text of a parameter means: a formula of the case's features, or plain text.

`3000/N` is a formula, and `2-opt` is plain text. `3000/n` is a mistake, which is refused, as a
solver would read it as 3000. Whatever stands inside `text(...)` is plain text.
"""

import math
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import TypeVar

from ahc022.solver.errors import UserError
from ahc022.solver.formula import OF_MANY, OF_ONE, Tree, evaluate, names_in, parse

T = TypeVar("T")
DIGITS = 6  # significant digits of a result
WHOLE_FROM = 10 ** (DIGITS - 1)  # a result of this size keeps every digit before the point
FUNCTIONS = (*OF_ONE, *OF_MANY)
NAME = r"(?<![\w.])[^\W\d]\w*"
NUMBER = r"(?<![\w.])\.?\d"
STARTS_AS_PRODUCT = r"^[\s(+-]*[\d.][\d.eE+-]*\s*[*/^×÷]"


def formula_in(value: object, features: Collection[str]) -> Tree | None:
    """The formula that a value is. It is None for a number and for plain text."""
    return _formula_in(value, tuple(features)) if isinstance(value, str) else None


def plain(text: str) -> str:
    """Plain text as the solver gets it."""
    return text[5:-1] if text.startswith("text(") and text.endswith(")") else text


def marked_plain(value: T, features: Collection[str]) -> T | str:
    """The value, inside `text(...)` if the solver would not otherwise get it as it is."""
    with suppress(UserError):
        if formula_in(value, features) is None and plain(str(value)) == str(value):
            return value
    return f"text({value})"


def result_of(tree: Tree, features: Mapping[str, float]) -> int | float | None:
    """The number that the solver gets. It is None if there is none, as after a division by 0."""
    try:
        exact = evaluate(tree, lambda name: _finite(features[name]))
        number = float(round(exact) if abs(_finite(exact)) >= WHOLE_FROM else f"{exact:.{DIGITS}g}")
    except (ArithmeticError, ValueError):
        return None
    return int(number) if number.is_integer() else number


def _looks_like_arithmetic(text: str, features: Collection[str]) -> bool:
    """For text that parses, but names no feature. `3-opt+swap`, `runs/2` and `-n` do not."""
    from difflib import get_close_matches

    names, has_number = set(re.findall(NAME, text)), re.search(NUMBER, text)
    if re.search(rf"\w\s*\(|{STARTS_AS_PRODUCT}", text):
        return True
    if has_number and re.search(r"[*%^(]|\s[-+/]\s|\d\.\d.*/|/.*\d\.\d", text):
        return True
    known = [feature.lower() for feature in features]
    is_short = has_number or "*" in text
    return bool(re.search(r"[\w)]\s*[-+*/%^]", text)) and all(
        get_close_matches(name.lower(), known, 1, 0.75) or (is_short and len(name) == 1)
        for name in names
    )


@lru_cache(maxsize=1024)
def _formula_in(text: str, features: tuple[str, ...]) -> Tree | None:
    if plain(text) != text or text.strip().isidentifier():
        return None
    advice = f"If you mean plain text, write text({text if len(text) < 80 else '...'})"
    try:
        names = names_in(tree := parse(text))
    except UserError as error:
        if _looks_like_a_broken_formula(text, features):
            raise UserError(f"{error}. {advice}") from None
        return None
    if not (unknown := names.difference(features)):
        return tree if names else None
    if unknown != names or _looks_like_arithmetic(text, features):
        known = f"It can use {', '.join(features)}" if features else "The settings name no features"
        raise UserError(
            f"{text!r} looks like a formula, but it cannot use {min(unknown)}. {known}. {advice}"
        )
    return None


def _looks_like_a_broken_formula(text: str, features: Collection[str]) -> bool:
    """`30*ln(N)` and `3000/N*` do. `A*`, `N,M` and `data/N/a.txt` do not."""
    words = re.findall(r"[^\W\d]\w*", re.sub(r"(?<![\w.])[\d.]+([eE][-+]?\d+)?", " ", text))
    is_path = re.search(r"^(~|\.*)/|[^\W\d]\.[^\W\d]|\.[a-z]+$", text)
    if is_path or not re.fullmatch(r"[-+*/%^×÷(),.\w\s]+", text):
        return False
    if re.search(STARTS_AS_PRODUCT, text):
        return any(word.lower() == name.lower() for word in words for name in features)
    if set(words).isdisjoint(features):
        return False
    has_only_features = set(words) <= {*features, *FUNCTIONS}
    return bool(re.search(r"[()]|\w\s*[-+*/%^×÷]+\s*\w" if has_only_features else r"[()]", text))


def _finite(number: float) -> float:
    if not math.isfinite(number):
        raise ArithmeticError
    return float(number)
