"""Games from stored runs."""

from ahc022.solver.errors import UserError
from ahc022.tester.store.run import Run
from ahc022.visualizer.game import Game


def case_label(run: Run, row: int) -> str:
    return run.plan[run.cases["index"][row]].file or f"Seed {run.cases['seed'][row]}"


def failure(run: Run, row: int) -> str:
    status = run.cases["status"][row]
    return "" if status == "AC" else f"{status}: {run.messages[row]}"


def stored_game(run: Run, row: int) -> Game:
    if not run.problem.builtin:
        raise UserError(
            f"run {run.name} was judged by another tester, and only AHC022's own can be drawn; "
            "`ahc022 show` gives a case's output"
        )
    stderr = run.stderr(row).decode(errors="replace")
    return Game(run.name, run.instance(row).case(), run.output(row), stderr, failure(run, row))
