"""A run's parameters as a judge needs them: what the solver gets on each kind of case."""

import ast
import json
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from ahc022.bundler.project import OPERATOR
from ahc022.solver.errors import UserError
from ahc022.solver.table import Table, Value
from ahc022.tester.core.command import as_text, filled, plain_words, without
from ahc022.tester.core.conditions import Ranges, parse
from ahc022.tester.core.params_file import typed
from ahc022.tester.core.problem import Problem
from ahc022.tester.project.version import banded_names

MOST_VARIANTS = 2000
LARGEST = 1e300
OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
RULE_FORMS = {  # an `if`, and its `and`
    ".cpp": ("if ({}) {{ {} }}", " && "),
    ".rs": ("if {} {{ {} }}", " && "),
    ".py": ("if {}: {}", " and "),
}


class Variant(NamedTuple):
    """The environment and the arguments on the cases inside `ranges`."""

    ranges: Ranges
    env: Mapping[str, str]
    arguments: Sequence[str]


def variants(
    table: Table, command: Sequence[str], unset: Sequence[str], is_program: Callable[[str], bool]
) -> list[Variant]:
    """The first that holds is a case's own. The last holds everywhere.

    There is one for each set of rules that can hold together, and a set comes before its parts.
    """
    found: list[tuple[Ranges, dict[str, Value]]] = [({}, {})]
    for rule in table:
        both = [
            (_overlap(ranges, rule.ranges), values | dict(rule.values)) for ranges, values in found
        ]
        found = [(r, v) for r, v in both if r is not None] + (found if rule.ranges else [])
        if len(found) > MOST_VARIANTS:
            raise UserError(f"the rules overlap in more than {MOST_VARIANTS:,} ways")
    return [_variant(ranges, as_text(v), command, unset, is_program) for ranges, v in found]


def condition(ranges: Ranges, problem: Problem, call: Callable[[str, list[str]], str]) -> list[str]:
    """Comparisons that all hold inside the ranges, where `top[k]` is the input's k-th number.

    `call` writes a function of floats, such as `sqrt` or `pow`, in the solver's language.
    """

    def feature(name: str) -> str:
        if name in problem.formulas:
            return walk(parse(problem.formulas[name]))
        if name not in problem.input_features:
            raise UserError(f"a rule has a range for {name}, which cases do not have")
        return f"top[{problem.input_features.index(name)}]"

    def walk(node: ast.expr) -> str:
        match node:
            case ast.Constant(int() | float() as number):
                return repr(float(number))
            case ast.Name(name):
                return feature(name)
            case ast.UnaryOp(operator, operand):
                return f"(-{walk(operand)})" if isinstance(operator, ast.USub) else walk(operand)
            case ast.BinOp(left, ast.Pow(), right):
                return call("pow", [walk(left), walk(right)])
            case ast.BinOp(left, ast.FloorDiv(), right):
                return call("floor", [f"{walk(left)} / {walk(right)}"])
            case ast.BinOp(left, ast.Mod(), right):
                times = walk(ast.BinOp(left, ast.FloorDiv(), right))
                return f"({walk(left)} - {walk(right)} * {times})"
            case ast.BinOp(left, operator, right):
                return f"({walk(left)} {OPERATORS[type(operator)]} {walk(right)})"
            case ast.Call(ast.Name(name), [first, second, *rest]) if rest:
                return call(name, [walk(first), walk(ast.Call(node.func, [second, *rest], []))])
            case ast.Call(ast.Name(name), arguments):
                return call(name, list(map(walk, arguments)))
        raise AssertionError(ast.dump(node))  # the settings file was checked

    return [
        f"{feature(name)} {sign} {float(min(max(end, -LARGEST), LARGEST))!r}"
        for name, span in ranges.items()
        for sign, end in zip((">=", "<="), span, strict=True)
        if abs(end) < LARGEST or name in problem.formulas  # x / 0 is in no range
    ]


def refuse_computed(table: Table, problem: Problem, suffix: str) -> None:
    """Refuse a rule on a feature that a command computes, and give the rules as code to paste."""
    names = [n for n in problem.features_from_commands if any(n in rule.ranges for rule in table)]
    if not names:
        return
    form, both = RULE_FORMS.get(suffix, RULE_FORMS[".cpp"])
    banded, lines = banded_names(table), []
    for values, ranges in table:
        texts = {k: typed(v) for k, v in values.items() if k in banded}
        steps = [
            f"{k} = {repr(v) if suffix == '.py' else json.dumps(v)};" for k, v in texts.items()
        ]
        holds = both.join(
            f"{name} {sign} {float(end)!r}"
            for name, span in ranges.items()
            for sign, end in zip((">=", "<="), span, strict=True)
            if abs(end) < LARGEST
        )
        lines += [form.format(holds, " ".join(steps)) if holds else "\n".join(steps)] * bool(steps)
    raise UserError(
        f"a rule depends on {names[0]}, which your own command computes, so it cannot be built "
        f"in. Compute {names[0]} in the solver, paste these lines after that, and run again "
        "without the rules:\n\n" + "\n".join(lines)
    )


def _overlap(a: Ranges, b: Ranges) -> Ranges | None:
    both = {**a, **b}
    for name in a.keys() & b.keys():
        both[name] = max(a[name][0], b[name][0]), min(a[name][1], b[name][1])
    return both if all(low <= high for low, high in both.values()) else None


def _variant(
    ranges: Ranges,
    values: dict[str, str],
    command: Sequence[str],
    unset: Sequence[str],
    is_program: Callable[[str], bool],
) -> Variant:
    """Also what the command itself adds: `A=1` before the program, and the words after it."""
    words = plain_words(command)
    starts = [position for position, word in enumerate(words) if is_program(word)]
    start = starts[0] if starts else len(words)
    in_shell = words != list(command)
    if in_shell:
        words = [
            re.sub(r"\$(\w+)", r"{\1}", word)
            for word in words[: -1 if command[-1] == "sh" else None]
        ]
    arguments = list(
        takewhile(lambda w: not (in_shell and OPERATOR.fullmatch(w)), words[start + 1 :])
    )
    if any("{SEED" in word for word in arguments):
        raise UserError("the solver's command has {SEED}, which the judge does not give")
    missing = [name for name in unset if name not in values]
    assigned = [word for word in words[:start] if re.match(r"\w+=", word)]
    env = dict(word.split("=", 1) for word in filled(without(assigned, missing), values))
    return Variant(ranges, values | env, filled(without(arguments, missing), values))
