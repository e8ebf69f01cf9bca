"""Formulas, such as `30 * (N/25)**-2.5`. They are parsed, and never run as code."""

import ast
import math
import operator
import warnings
from collections.abc import Callable, Mapping
from functools import lru_cache, reduce
from typing import Any, NamedTuple

from ahc022.solver.errors import UserError

LONGEST, DEEPEST = 2000, 150
SIGNS = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
}
OF_ONE = ("abs", "sqrt", "log", "log2", "log10", "exp", "floor", "ceil", "round")
OF_MANY = ("min", "max")
ALLOWED = f"numbers, names, + - * / // % ** and {', '.join([*OF_ONE, *OF_MANY])}"

Operations = Mapping[str, Callable[..., Any]]
# On floats, these give the very results of the code that `translation` writes.
ON_FLOATS: Operations = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": lambda a, b: float(math.floor(a / b)),
    "%": lambda a, b: a - b * math.floor(a / b),
    "**": math.pow,
    "negative": operator.neg,
    "abs": abs,
    "min": min,
    "max": max,
    "floor": lambda x: float(math.floor(x)),
    "ceil": lambda x: float(math.ceil(x)),
    "round": lambda x: float(round(x)),  # a half goes to the even side
    **{name: getattr(math, name) for name in ("sqrt", "log", "log2", "log10", "exp")},
}


class Operation(NamedTuple):
    """`name` is a key of `ON_FLOATS`. It has one operand or two."""

    name: str
    operands: tuple["Tree", ...]


Tree = float | str | Operation
"""A number, a name, or an operation."""


@lru_cache(maxsize=1024)
def parse(formula: str) -> Tree:
    def walk(node: ast.expr, depth: int) -> Tree:
        if depth > DEEPEST:
            raise RecursionError
        match node:
            case ast.Constant(int() | float() as number) if math.isfinite(number):
                return float(number)
            case ast.Name(name):
                return name
            case ast.BinOp(left, sign, right) if type(sign) in SIGNS:
                return Operation(SIGNS[type(sign)], (walk(left, depth + 1), walk(right, depth + 1)))
            case ast.UnaryOp(ast.UAdd(), operand):
                return walk(operand, depth + 1)
            case ast.UnaryOp(ast.USub(), operand):
                tree = walk(operand, depth + 1)
                return -tree if isinstance(tree, float) else Operation("negative", (tree,))
            case ast.Call(ast.Name(name), [argument], []) if name in OF_ONE:
                return Operation(name, (walk(argument, depth + 1),))
            case ast.Call(ast.Name(name), [_, _, *_] as arguments, []) if name in OF_MANY:
                trees = [walk(argument, depth + len(arguments) - 1) for argument in arguments]
                return reduce(lambda a, b: Operation(name, (a, b)), trees)
        raise SyntaxError

    if len(formula) > LONGEST:
        raise UserError(f"a formula has at most {LONGEST:,} characters, got {len(formula):,}")
    try:
        with warnings.catch_warnings(action="ignore"):
            return walk(ast.parse(formula.strip().replace("^", "**"), mode="eval").body, 0)
    except (RecursionError, MemoryError):
        raise UserError(f"a formula has at most {DEEPEST} operations in a row") from None
    except (SyntaxError, ValueError, OverflowError):
        raise UserError(f"{formula!r} is not a formula: use {ALLOWED}") from None


def evaluate(tree: Tree, value_of: Callable[[str], Any], operations: Operations = ON_FLOATS) -> Any:
    """`value_of` gives a name's value. Other `operations` can work on arrays."""
    if isinstance(tree, Operation):
        operands = [evaluate(operand, value_of, operations) for operand in tree.operands]
        return operations[tree.name](*operands)
    return value_of(tree) if isinstance(tree, str) else tree


def names_in(tree: Tree) -> set[str]:
    if isinstance(tree, Operation):
        return {name for operand in tree.operands for name in names_in(operand)}
    return {tree} if isinstance(tree, str) else set()


def is_rounded(tree: Tree) -> bool:
    """Whether its last operation gives a whole number."""
    return isinstance(tree, Operation) and tree.name in ("round", "floor", "ceil")
