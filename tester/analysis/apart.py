"""Runs whose scorers or testers disagree, and whose scores therefore say nothing side by side."""

import shlex
from collections.abc import Sequence

from ahc022.solver.errors import UserError
from ahc022.tester.store.run import Run


def require_same_judging(a: Run, b: Run) -> None:
    """Runs of two kinds, such as AHC022 built in and under its official tester, may be compared."""
    if a.judging == b.judging or a.info.problem["kind"] != b.info.problem["kind"]:
        return
    older = min(a, b, key=lambda run: run.info.started)
    raise UserError(
        f"runs {a.name} and {b.name} were judged differently: the {b.problem.judge_name} or its "
        f"settings changed in between. `ahc022 run --rescore {shlex.quote(older.name)}` scores "
        "the stored outputs with today's"
    )


def apart_note(runs: Sequence[Run]) -> str:
    """Why a problem has several tables, if it has. The runs are oldest first."""
    latest = {run.problem.identity: run.judging for run in runs}
    for run in reversed(runs):
        if run.judging != latest[run.problem.identity]:
            return (
                f"Runs with another {run.problem.judge_name} have a table of their own. "
                f"`ahc022 run --rescore {shlex.quote(run.name)}` scores one with today's."
            )
    return ""
