"""From finished searches to a verdict: replay each winner, and keep what held."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from ahc022.solver.table import Rule, Table
from ahc022.tester.core.case import Case
from ahc022.tester.core.files import digest, write_whole
from ahc022.tester.core.problem import Measure
from ahc022.tester.play.batch import Batch
from ahc022.tester.stats.measures import Scale
from ahc022.tester.stats.paired import Interval
from ahc022.tester.store.damage import UNREADABLE, warn
from ahc022.tester.tuning import Values
from ahc022.tester.tuning.case_source import within
from ahc022.tester.tuning.plan import Band, Plan
from ahc022.tester.tuning.replay import Replay, overall
from ahc022.tester.tuning.search import Search
from ahc022.tester.tuning.storage import REPLAYS
from ahc022.tester.tuning.watcher import Watcher
from ahc022.tester.tuning.winner import Winner

NO_GAIN = Interval(0.0, 0.0, 0.0, 0, 0.0)
RETREATS = (0, 0.5, 1.5)
LEAST_SECOND = 60
"""The bands share the cases of the second replay, but each gets at least so many."""


class Finding(NamedTuple):
    """One band's winner, and its gain on fresh cases.

    failures: the baseline's and the winner's failed cases there.
    """

    band: Band
    winner: Winner
    gain: Interval = NO_GAIN
    clear: bool = False
    failures: tuple[int, int] = (0, 0)

    @property
    def held_back(self) -> bool:
        """In a contest, one failed case can cost far more than its own score."""
        return self.clear and self.failures[1] > self.failures[0]

    @property
    def holds(self) -> bool:
        return self.clear and not self.held_back


class Verdict(NamedTuple):
    """`covers` is how many finished trials it rests on."""

    findings: list[Finding]
    gain: Interval
    improved: bool
    measure: Measure
    covers: int

    def keeps(self, finding: Finding) -> bool:
        return self.improved and finding.holds

    def best(self, finding: Finding) -> Values:
        space = finding.band.space
        return finding.winner.values if self.keeps(finding) else space.baseline() or space.start

    def table(self, start: Table, also: Sequence[Finding] = ()) -> Table:
        """With the winners that are kept, and `also` those of these findings."""
        kept = (f for f in self.findings if self.keeps(f) or f in also)
        return [*start, *(Rule(f.winner.values, f.band.ranges) for f in kept)]

    @property
    def held_back(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.held_back]

    @property
    def unproven(self) -> list[Finding]:
        """Those whose search found other values, which the replay did not prove."""
        found = (f for f in self.findings if f.winner.values)
        return [f for f in found if not (self.keeps(f) or f.held_back)]


class Replays:
    """A replay is stored, so that resuming a study never gives one winner a second test."""

    def __init__(
        self,
        batch: Batch,
        plan: Plan,
        scale_of: Callable[[Sequence[Case]], Scale],
        folder: Path,
        watcher: Watcher,
    ) -> None:
        self.batch, self.plan, self.scale_of, self.watcher = batch, plan, scale_of, watcher
        self.folder, self.turns = folder / REPLAYS, min(2, len(plan.bands) + len(plan.skipped))

    def verdict(self, searches: Sequence[Search]) -> Verdict:
        """With several bands, those that held are replayed once more, on yet other cases.

        The first replay chose them, so it would overstate their gain.
        """
        plan = self.plan
        findings = [self._finding(*pair) for pair in zip(plan.bands, searches, strict=True)]
        covers = sum(len(search.history.stored) for search in searches)
        if self.turns == 1:
            return Verdict(
                findings, findings[0].gain, findings[0].holds, plan.request.measure, covers
            )
        shares = []
        for k, finding in enumerate(findings):
            if finding.holds and (again := self._replay(finding.band, finding.winner.values, 1)):
                (a, b), (c, d) = finding.failures, again.failures()
                findings[k] = finding._replace(failures=(a + c, b + d))
                inside = max(1, len(within(plan.source.sample, finding.band.ranges)))
                if findings[k].holds:
                    shares.append((inside / len(plan.source.sample), again.gains()))
        gain = overall(shares) if shares else NO_GAIN
        return Verdict(findings, gain, gain.low > 0, plan.request.measure, covers)

    def _finding(self, band: Band, search: Search) -> Finding:
        """A fresh case may be harder than all that were searched, and fail where they did not.

        Then the search names a winner that keeps further from failing, which gets its own replay.
        """
        found: list[Finding] = []
        for retreat in RETREATS:
            winner = search.winner(retreat)
            if found and winner.values in ({}, found[-1].winner.values):
                break
            if not winner.values or not (replay := self._replay(band, winner.values, 0)):
                return Finding(band, winner)
            decision, (before, after) = replay.decision(), replay.failures()
            found.append(
                Finding(band, winner, decision.difference, decision.sign > 0, (before, after))
            )
            if after <= before:
                break
        return max(reversed(found), key=lambda finding: finding.clear)

    def _replay(self, band: Band, winner: Values, turn: int) -> Replay | None:
        """None if there are no fresh cases. The second turn measures, so it does not stop early."""
        salt, plan = digest([band.label, winner]), self.plan
        size = band.replay if turn == 0 else max(LEAST_SECOND, band.replay // len(plan.bands))
        cases = plan.source.fresh(band.ranges, min(size, band.replay), salt, turn, self.turns)
        if not cases:
            return None
        tables = [plan.start, [*plan.start, Rule(winner)]]
        replay = Replay(self.batch, tables, cases, self.scale_of(cases), len(plan.bands))
        path = self.folder / f"{digest([salt, [case.identity for case in cases]])}.json"
        try:
            if path.exists():
                replay.restore(json.loads(path.read_bytes()))
        except UNREADABLE:
            warn(path, ", so that replay is played again")
        if not (replay.tally.played.all() or (turn == 0 and replay.decision().over)):
            self.watcher.replaying(band.label, winner, len(cases))
            try:
                replay.play(early=turn == 0)
            finally:
                self.folder.mkdir(exist_ok=True)
                write_whole(path, json.dumps(replay.record()))
        return replay
