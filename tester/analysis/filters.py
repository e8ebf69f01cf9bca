"""Conditions on a run's columns, such as `S=100-256`, `wrong>0` and `status!=AC`."""

import operator
import re
from collections.abc import Iterable

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.sheet import Sheet, is_text
from ahc022.tester.stats import Bools

NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
RANGE = re.compile(rf"({NUMBER})(?:\s*[-–:]\s*({NUMBER}))?")
CONDITION = re.compile(r"([^<>=!]+)(<=|>=|!=|==|=|<|>)(.*)")
NEXT_CONDITION = re.compile(r",(?=[^,<>=]+[<>=])")
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def filtered(sheet: Sheet, conditions: Iterable[str], not_outcome: bool = False) -> Sheet:
    """The cases that meet every condition. A comma joins conditions, or values of one."""
    for condition in (part for words in conditions for part in NEXT_CONDITION.split(words)):
        sheet = sheet.take(_meets(sheet, condition, not_outcome))
        if not len(sheet):
            raise UserError(f"no case of run {sheet.run.name} is left after {condition}")
    return sheet


def _meets(sheet: Sheet, condition: str, not_outcome: bool) -> Bools:
    if not (match := CONDITION.fullmatch(condition)):
        raise UserError(f"expected a condition such as S=1-9 or wrong>0, got {condition!r}")
    name, sign, value = (part.strip() for part in match.groups())
    column = sheet.column(sheet.resolve(name, not_outcome))
    if sign in ORDERS:
        if is_text(column) or not re.fullmatch(NUMBER, value):
            raise UserError(f"{condition}: {sign} compares a column of numbers with one number")
        return ORDERS[sign](column, _number(value))
    words = [word.strip() for word in value.split(",")]
    if is_text(column):
        wanted = {word.lower() for word in words}
        found = np.array([text.lower() in wanted for text in column], dtype=bool)
    else:
        found = np.zeros(len(column), dtype=bool)
        for word in words:
            if not (ends := RANGE.fullmatch(word.replace("..", ":"))):
                raise UserError(f"{condition}: expected a number or LOW-HIGH, got {word!r}")
            found |= (_number(ends[1]) <= column) & (column <= _number(ends[2] or ends[1]))
    return ~found if sign == "!=" else found


def _number(text: str) -> float:
    """Whole numbers stay exact, as a 64-bit seed does not fit a float."""
    return int(text) if text.isdecimal() and len(text) <= 20 else float(text)
