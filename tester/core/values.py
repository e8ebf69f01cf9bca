"""The formulas of a parameter table, checked on the cases before any game is played."""

from collections.abc import Collection, Mapping, Sequence

from ahc022.solver.errors import UserError
from ahc022.solver.formula import names_in
from ahc022.solver.table import Rule, Table, values_for
from ahc022.solver.value_text import formula_in
from ahc022.tester.core.solver import Solver


def formula_features(table: Table, features: Collection[str]) -> dict[str, set[str]]:
    """For each parameter that has a formula, the features that it uses."""
    found: dict[str, set[str]] = {}
    for name, value in (item for rule in table for item in rule.values.items()):
        if (tree := formula_in(value, features)) is not None:
            found.setdefault(name, set()).update(names_in(tree))
    return found


def check_same_meaning(name: str, table: Table, had: Collection[str], has: Collection[str]) -> None:
    """Refuse a stored table if other features would turn a formula into text, or text into one."""
    before = formula_features(table, had)
    for key, used in before.items():
        for lost in sorted(used.difference(has)):
            raise UserError(f"{name} computes {key} from {lost}; put that feature back")
    for key in sorted(formula_features(table, has).keys() - before.keys()):
        raise UserError(
            f"{name} gave {key} as plain text, which today's features turn into a formula. Run it "
            "again, with that value inside text(...)"
        )


def check_values(solver: Solver, table: Table, cases: Sequence[Mapping[str, float]]) -> None:
    """Refuse a rule or a formula that does not fit the cases, which are given by their features."""
    values_for(table, cases[0])
    formulas, passed = formula_features(table, cases[0]), set()
    for features in cases if formulas else ():
        for name, value in values_for(table, features).items():
            if name in formulas and (name, value) not in passed:
                try:
                    solver.checked([Rule({name: value})])
                except UserError as error:
                    case = ", ".join(f"{k}={features[k]:g}" for k in sorted(formulas[name]))
                    raise UserError(
                        f"{error} from its formula on a case with {case}. Keep it in that range "
                        "with min and max"
                    ) from None
                passed.add((name, value))
