"""Arithmetic on a case's features, such as `Q / N`. It is parsed, and never run as code."""

import ast
import warnings
from collections.abc import Callable
from functools import cache, reduce
from typing import Any

import numpy as np

from ahc022.solver.errors import UserError

LONGEST = 300
OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
OF_ONE = ("abs", "sqrt", "log", "log2", "log10", "exp", "floor", "ceil", "round")
OF_MANY: dict[str, Callable[..., Any]] = {"min": np.minimum, "max": np.maximum}
ALLOWED = f"numbers, names, + - * / // % ** and {', '.join([*OF_ONE, *OF_MANY])}"


def evaluate(formula: str, value_of: Callable[[str], Any]) -> Any:
    """`value_of` gives a name's number, or array of them. Where there is no value, it is NaN."""

    def walk(node: ast.expr) -> Any:
        match node:
            case ast.Constant(int() | float() as number):
                return np.float64(number)
            case ast.Name(name):
                return np.asarray(value_of(name), dtype=float)
            case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
                return OPERATORS[type(operator)](walk(left), walk(right))
            case ast.UnaryOp(operator, operand) if type(operator) in OPERATORS:
                return OPERATORS[type(operator)](walk(operand))
            case ast.Call(ast.Name(name), [argument], []) if name in OF_ONE:
                return getattr(np, name)(walk(argument))
            case ast.Call(ast.Name(name), [_, _, *_] as arguments, []) if name in OF_MANY:
                return reduce(OF_MANY[name], map(walk, arguments))
        raise _not_a_formula(formula)

    with np.errstate(all="ignore"):
        value = walk(parse(formula))
    return np.where(np.isfinite(value), value, np.nan)


@cache
def parse(formula: str) -> ast.expr:
    if len(formula) > LONGEST:
        raise UserError(f"a formula has at most {LONGEST} characters, got {len(formula)}")
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(formula.strip().replace("^", "**"), mode="eval").body
    except (SyntaxError, ValueError):
        raise _not_a_formula(formula) from None


def _not_a_formula(formula: str) -> UserError:
    return UserError(f"{formula!r} is not a formula: use {ALLOWED}")
