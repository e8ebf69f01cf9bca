"""Playing one case with new settings, to show that they work."""

import argparse

from ahc022.solver.errors import UserError
from ahc022.tester.batch.runner import BatchRunner
from ahc022.tester.batch.setup import Job, current
from ahc022.tester.commands.options import batch
from ahc022.tester.commands.options.contest import Contest
from ahc022.tester.settings import FILE


def play_one() -> bool:
    """Whether it was accepted. No run is stored."""
    parser = argparse.ArgumentParser()
    batch.add_batch_options(parser)
    args = parser.parse_args(["--jobs", "1"])
    try:
        contest = Contest(FILE)
        setup, solver = batch.setup_from(args, contest), batch.solver_from(args, contest)
        case = batch.cases_from(args, contest)[0]
        with BatchRunner(setup, [current(solver, setup)]) as runner:
            [(_, outcome)] = runner.play([Job(case)])
    except UserError as error:
        print(f"No case could be played: {error}\nMend that, then try `ahc022 run`.")
        return False
    if outcome.status != "AC":
        print(f"Seed {case.seed}: {outcome.status}, {outcome.message}")
        print(f"Check the solver and {FILE}. `ahc022 run --seeds {case.seed} --debug` shows more.")
        return False
    print(f"Seed {case.seed}: AC, score {outcome.score:,.15g}, in {outcome.seconds:.2f} s.")
    print("Next: `ahc022 run`.")
    return True
