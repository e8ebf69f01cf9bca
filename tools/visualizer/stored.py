"""Games from stored runs."""

from ahc022.solver.errors import UserError
from ahc022.tester.problems.ahc022.inputs import Input, parse_input
from ahc022.tester.store.run import Run
from ahc022.visualizer.game import Game


def case_label(run: Run, row: int) -> str:
    return run.plan[run.cases["index"][row]].file or f"Seed {run.cases['seed'][row]}"


def failure(run: Run, row: int) -> str:
    status = run.cases["status"][row]
    return "" if status == "AC" else f"{status}: {run.messages[row]}"


def drawable(run: Run, row: int) -> bool:
    """Whether the case is one of AHC022's, whichever tester judged it."""
    try:
        _input(run, row)
    except UserError:
        return False
    return True


def _input(run: Run, row: int) -> Input:
    return parse_input(run.input(row).decode(errors="replace"), case_label(run, row))


def stored_game(run: Run, row: int) -> Game:
    if not drawable(run, row):
        raise UserError(
            f"run {run.name} is of {run.problem.name}, and only AHC022 can be drawn; "
            "`ahc022 show` gives a case's output"
        )
    stderr = run.stderr(row).decode(errors="replace")
    return Game(run.name, _input(run, row), run.output(row), stderr, failure(run, row))
