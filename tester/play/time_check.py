"""Checking that a solver's time follows a time scale. Go and static programs ignore one."""

from ahc022.solver.table import Table
from ahc022.tester.core.case import Case
from ahc022.tester.core.game import Limits
from ahc022.tester.core.notices import log
from ahc022.tester.play.batch import Batch
from ahc022.tester.play.stage import Job

SCALES = 0.5, 0.05
LEAST_SHARE = 0.2  # of the longer game, by which the other must be shorter
WHY_NOT = (
    "It may have no clock, or one that cannot be scaled: that of a static program, of Go, or "
    "`rdtsc`."
)


def check_time_follows(
    batch: Batch, case: Case, table: Table, version: int = 0, who: str = "The solver"
) -> None:
    """Warn if the solver ignores the time scale. For the settings' scale, it is checked once."""
    limits, request = batch.limits, batch.request
    if limits.time_scale == 1:
        return
    wanted = batch.versions[version].solver.command, limits.time_scale
    if limits.time_scale == request.problem.named_limits.time_scale and any(
        (run.info.command, run.info.time_scale) == wanted for run in request.store.runs()
    ):
        return
    tried = (Limits(limits.seconds / scale, limits.memory, scale) for scale in SCALES)
    outcomes = batch.play_all(Job(case, table, version, limits=each) for each in tried)
    longer, shorter = (outcome.seconds for outcome in outcomes)
    if outcomes[0].status != "RE" and shorter > (1 - LEAST_SHARE) * longer:
        log.warning(
            f"{who}'s time does not follow the time scale, so only its time limit changes. On seed "
            f"{case.seed} it took {longer:.2f} s at a scale of {SCALES[0]}, and {shorter:.2f} s at "
            f"{SCALES[1]}. {WHY_NOT}"
        )
