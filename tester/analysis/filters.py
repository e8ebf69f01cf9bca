"""Keeping the cases of a run that meet some conditions."""

from collections.abc import Iterable

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.core.conditions import Column, parse_conditions


def filtered(
    games: CaseTable, conditions: Iterable[str], not_outcome: bool = False, or_none: bool = False
) -> CaseTable:
    """It is an error if no case is left, unless `or_none` is given."""

    def column(name: str) -> Column:
        return games.column(name, not_outcome)

    for condition in parse_conditions(conditions):
        games = games.take(condition.holds(column))
        if not (len(games) or or_none):
            raise UserError(f"no case of run {games.run.name} is left after {condition}")
    return games
