"""A run's parameters as a judge needs them: what the solver gets on each kind of case."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from ahc022.bundler.project import OPERATOR
from ahc022.solver.errors import UserError
from ahc022.solver.formula import Tree, parse
from ahc022.solver.table import Table
from ahc022.solver.value_text import formula_in, plain
from ahc022.tester.core.command import as_text, filled, plain_words, without
from ahc022.tester.core.conditions import Ranges
from ahc022.tester.core.problem import Problem
from ahc022.tester.core.translation import Code, translate, typed_code
from ahc022.tester.core.values import formula_features
from ahc022.tester.project.version import banded_names

MOST_VARIANTS = 2000
LARGEST = 1e300
FORMULA = "\0"  # in a variant's text, it stands before and after a formula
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

    @property
    def has_formula(self) -> bool:
        return any(FORMULA in text for text in (*self.env.values(), *self.arguments))


def variants(
    table: Table,
    command: Sequence[str],
    unset: Sequence[str],
    is_program: Callable[[str], bool],
    features: Collection[str] = (),
) -> list[Variant]:
    """The first that holds is a case's own. The last holds everywhere.

    There is one for each set of rules that can hold together, and a set comes before its parts.
    """
    found: list[tuple[Ranges, dict[str, str]]] = [({}, {})]
    for rule in table:
        texts = {
            name: plain(text) if formula_in(text, features) is None else FORMULA + text + FORMULA
            for name, text in as_text(rule.values).items()
        }
        both = [(_overlap(ranges, rule.ranges), values | texts) for ranges, values in found]
        found = [(r, v) for r, v in both if r is not None] + (found if rule.ranges else [])
        if len(found) > MOST_VARIANTS:
            raise UserError(f"the rules overlap in more than {MOST_VARIANTS:,} ways")
    return [_variant(ranges, v, command, unset, is_program) for ranges, v in found]


def text_code(text: str, problem: Problem, suffix: str, literal: Callable[[str], str]) -> str:
    """Code for a variant's text. `ahc022_join` puts a formula's result between two texts."""
    first, *rest = text.split(FORMULA)
    code = literal(first)
    for formula, after in zip(rest[::2], rest[1::2], strict=True):
        result = "lambda: " * (suffix == ".py") + on_input(parse(formula), problem, suffix).text
        code = f"{'&*' * (suffix == '.rs')}ahc022_join({code}, {result}, {literal(after)})"
    return code


def on_input(tree: Tree, problem: Problem, suffix: str) -> Code:
    """A formula as code, in which `top[k]` is the input's k-th number."""

    def feature(name: str) -> Code:
        if name in problem.formulas:
            return on_input(parse(problem.formulas[name]), problem, suffix)
        if name not in problem.input_features:
            raise UserError(f"a rule has a range for {name}, which cases do not have")
        return Code(f"top[{problem.input_features.index(name)}]")

    return translate(tree, suffix, feature, bundled=True)


def condition(ranges: Ranges, problem: Problem, suffix: str) -> list[str]:
    """Comparisons that all hold inside the ranges."""
    return [
        f"{on_input(name, problem, suffix).text} {sign} {float(min(max(end, -LARGEST), LARGEST))!r}"
        for name, span in ranges.items()
        for sign, end in zip((">=", "<="), span, strict=True)
        if abs(end) < LARGEST or name in problem.formulas  # x / 0 is in no range
    ]


def refuse_computed(table: Table, problem: Problem, suffix: str) -> None:
    """Refuse a rule or formula on a feature that a command computes, and give code to paste."""
    in_rules = {name for rule in table for name in rule.ranges}
    banded, lines = banded_names(table, problem.features), []
    formulas = formula_features(table, problem.features)
    used = in_rules.union(*(formulas[name] for name in banded & formulas.keys()))
    if not (names := [name for name in problem.features_from_commands if name in used]):
        return
    suffix = suffix if suffix in RULE_FORMS else ".cpp"
    form, both = RULE_FORMS[suffix]
    for values, ranges in table:
        steps = [
            f"{name} = {typed_code(value, suffix, problem.features)[1]};"
            for name, value in values.items()
            if name in banded
        ]
        holds = both.join(
            f"{name} {sign} {float(end)!r}"
            for name, span in ranges.items()
            for sign, end in zip((">=", "<="), span, strict=True)
            if abs(end) < LARGEST
        )
        lines += [form.format(holds, " ".join(steps)) if holds else "\n".join(steps)] * bool(steps)
    kind = "rule" if names[0] in in_rules else "formula"
    raise UserError(
        f"a {kind} depends on {names[0]}, which your own command computes, so it cannot be built "
        f"in. Compute {names[0]} in the solver, paste these lines after that, and run again "
        f"without the {kind}s:\n\n" + "\n".join(lines)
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
