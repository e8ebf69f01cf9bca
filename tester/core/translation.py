"""A formula as code in C++, Rust or Python. A language is named by its suffix."""

import json
import math
import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from ahc022.solver.errors import UserError
from ahc022.solver.formula import Operation, Tree, is_rounded
from ahc022.solver.table import Value
from ahc022.solver.value_text import formula_in, plain
from ahc022.tester.core.params_file import typed

SUM, PRODUCT, CAST, SIGN, POWER, ATOM = range(6)  # how tightly code binds
LEVELS = {"+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT}
CPP_NAMES = {"**": "pow", "abs": "fabs", "min": "fmin", "max": "fmax", "round": "rint"}
RUST_NAMES = {"**": "powf", "log": "ln", "round": "round_ties_even"}
RUST_KEYWORD = re.compile(
    "as|box|break|const|do|else|enum|final|fn|for|gen|if|in|let|loop|match|mod|move|ref|return"
    "|self|static|super|try|type|use|where|while|yield"
)
PYTHON_BUILT_IN = ("abs", "min", "max", "round")
LARGEST_INT = 2**31 - 1
LONGEST_CODE = 100_000


class Code(NamedTuple):
    """`is_float` is false if the compiler may take it for an integer, or cannot tell its type."""

    text: str
    level: int = ATOM
    is_float: bool = True

    def at(self, level: int) -> str:
        """Its text for a place that binds so tightly."""
        return self.text if self.level >= level else f"({self.text})"


def code_line(name: str, value: Value, language: str, features: Collection[str]) -> str:
    """A line to paste, in which each feature is a variable. In Rust, names are in lower case."""
    kind, code = typed_code(value, language, features, _rust_name if language == ".rs" else str)
    if language == ".rs":
        return f"let {_rust_name(name)} = {code};"
    return f"{name} = {code}" if language == ".py" else f"{kind} {name} = {code};"


def typed_code(
    value: Value, language: str, features: Collection[str], rename: Callable[[str], str] = str
) -> tuple[str, str]:
    """A value's type in C++, and its code. A feature is a variable of any type of number."""

    def variable(name: str) -> Code:
        if language == ".rs":
            return Code(f"{rename(name)} as f64", CAST)
        return Code(rename(name), is_float=False)

    if (tree := formula_in(value, features)) is not None:
        code = translate(tree, language, variable)
        if not is_rounded(tree):
            return "double", code.text
        return "long long", code.text + " as i64" * (language == ".rs")
    value = typed(plain(value)) if isinstance(value, str) else value
    text = repr(value) if language == ".py" else json.dumps(value, ensure_ascii=False)
    if type(value) is int and abs(value) > LARGEST_INT:
        return "long long", text + "_i64" * (language == ".rs")
    return {bool: "bool", int: "int", float: "double", str: "std::string"}[type(value)], text


def translate(
    tree: Tree, language: str, variable: Callable[[str], Code], bundled: bool = False
) -> Code:
    """Code that computes in floats. `bundled` code needs no header, and is never complex."""

    def walk(tree: Tree) -> Code:
        if isinstance(tree, str):
            return variable(tree)
        if not isinstance(tree, Operation):
            is_short = language != ".rs" and tree.is_integer() and abs(tree) <= LARGEST_INT
            level = SIGN if math.copysign(1, tree) < 0 else ATOM
            text = str(int(tree)) if is_short else repr(tree)
            return Code(text, level, language != ".rs" and not is_short)
        code = apply(tree.name, *map(walk, tree.operands))
        if len(code.text) > LONGEST_CODE:
            raise UserError("a formula is too long as code; use % less often in it")
        return code

    def apply(name: str, a: Code, *others: Code) -> Code:
        if name == "negative":
            a = as_float(a)
            return Code(f"-{a.at(POWER)}", SIGN, a.is_float)
        if name == "//":
            return apply("floor", apply("/", a, *others))
        if name == "%":
            return apply("-", a, apply("*", *others, apply("//", a, *others)))
        if name in LEVELS:
            return between(a, name, *others)
        if name == "**" and language == ".py" and not bundled:
            return Code(f"{a.at(ATOM)} ** {others[0].at(SIGN)}", POWER)
        if language == ".rs" and a.is_float:
            rest = "".join(each.text for each in others)
            return Code(f"{a.at(ATOM)}.{RUST_NAMES.get(name, name)}({rest})")
        return Code(f"{function(name)}({', '.join(each.text for each in (a, *others))})")

    def between(a: Code, sign: str, b: Code) -> Code:
        if not (a.is_float or b.is_float):
            a, b = (a, as_float(b)) if b.text.lstrip("-").isdecimal() else (as_float(a), b)
        level = LEVELS[sign]
        return Code(f"{a.at(level)} {sign} {b.at(level + 1)}", level, a.is_float or b.is_float)

    def as_float(code: Code) -> Code:
        """In C++, integers would divide wrongly, or overflow."""
        if code.is_float or language != ".cpp":
            return code
        if code.text.lstrip("-").isdecimal():
            return Code(f"{code.text}.0", code.level)
        return Code(f"(double){code.text}", SIGN)

    def function(name: str) -> str:
        if language == ".rs":
            return f"f64::{RUST_NAMES.get(name, name)}"
        if language == ".py":
            return name if name in PYTHON_BUILT_IN else f"math.{name.replace('**', 'pow')}"
        return "__builtin_" * bundled + CPP_NAMES.get(name, name)

    return walk(tree)


def _rust_name(name: str) -> str:
    return name.lower() + "_" * bool(RUST_KEYWORD.fullmatch(name.lower()))
