"""A study from before parameters had formulas must not go on with its text read as one."""

from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule, parse_table
from ahc022.tester.core.problem import Problem
from ahc022.tester.store.migrate import needed_marks
from ahc022.tester.tuning import storage


def refuse_old_text(results: Path, name: str, problem: Problem) -> None:
    folder = storage.folder_of(results, name)
    if (folder / storage.SOLVER).exists():  # no earlier release wrote that
        return
    if not (study := storage.load(results, name)) or not study.trials:
        return
    trials = (trial for search in study.searches.values() for trial in search.trials)
    table = parse_table(storage.identity(folder)["starting values"], name)
    table += [Rule(trial.user_attrs.get("values", {})) for trial in trials]
    if marks := needed_marks(table, problem.features):
        raise UserError(
            f"study {name} is from an earlier release, and has plain text that now looks like a "
            "formula. Start a study with another name. To keep the plain text there, write "
            + ", ".join(marks)
        )
