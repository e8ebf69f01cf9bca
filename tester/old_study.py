"""A study from before parameters had formulas must not go on with its text read as one."""

import json
from contextlib import suppress
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule, parse_table
from ahc022.tester.core.problem import Problem
from ahc022.tester.store.damage import UNREADABLE
from ahc022.tester.store.migrate import FORMULAS_FROM, as_plain_text
from ahc022.tester.tuning import storage


def refuse_old_text(results: Path, name: str, problem: Problem) -> None:
    folder = storage.folder_of(results, name)
    with suppress(*UNREADABLE):
        if json.loads((folder / storage.SOLVER).read_bytes())["format"] >= FORMULAS_FROM:
            return
    if not (study := storage.load(results, name)) or not study.trials:
        return
    trials = (trial for search in study.searches.values() for trial in search.trials)
    table = parse_table(storage.identity(folder)["starting values"], name)
    table += [Rule(trial.user_attrs.get("values", {})) for trial in trials]
    for before, after in zip(table, as_plain_text(table, problem.features), strict=True):
        for key, marked in after.values.items() - before.values.items():
            raise UserError(
                f"study {name} is from an earlier release, which gave the solver {key}="
                f"{before.values[key]} as plain text. That is now read as a formula, so start a "
                f"study with another name. To keep the plain text, write {marked}"
            )
