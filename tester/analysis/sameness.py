"""Did two runs play the same solver? Then a difference in their scores proves nothing."""

from contextlib import suppress
from typing import NamedTuple

from ahc022.solver.errors import UserError
from ahc022.solver.table import values_for
from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.store.snapshot import load_snapshot


class Twins(NamedTuple):
    """Two runs of one version with the same values, and what else differs between them.

    files: other files of the project, such as weights. limits: the time or memory limit.
    """

    files: list[str]
    limits: bool

    @property
    def identical(self) -> bool:
        return not (self.files or self.limits)


def twins(a: CaseTable, b: CaseTable) -> Twins | None:
    """None if the versions differ or are not known, or if any of B's cases got other values."""
    first, second = a.run.info, b.run.info
    if not first.version or (first.version, first.command) != (second.version, second.command):
        return None
    with suppress(UserError):  # a damaged snapshot, or a rule about a feature that is gone
        if first.params == second.params or _same_values(a, b):
            before, after = load_snapshot(a.run.path), load_snapshot(b.run.path)
            limits = {(info.time_limit, info.memory_limit) for info in (first, second)}
            return Twins(before.differences(after) if before and after else [], len(limits) > 1)
    return None


def _same_values(a: CaseTable, b: CaseTable) -> bool:
    """Rules that are written differently may still give each case the same values."""
    plan = b.run.plan
    return all(
        values_for(a.run.info.params, plan[index].features)
        == values_for(b.run.info.params, plan[index].features)
        for index in b["index"].tolist()
    )
