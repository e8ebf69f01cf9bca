"""From finished searches to a verdict: replay each winner, and keep what held."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ahc022.solver.table import Rule, Table
from ahc022.tester.core.files import digest, read_json, write_whole
from ahc022.tester.core.numbers import json_number
from ahc022.tester.stats import Floats
from ahc022.tester.stats.paired import Interval, mean_interval
from ahc022.tester.tuning import Values
from ahc022.tester.tuning.case_source import within
from ahc022.tester.tuning.games import Evaluators
from ahc022.tester.tuning.plan import Band, Plan
from ahc022.tester.tuning.progress import Progress
from ahc022.tester.tuning.replay import gains, overall, replay
from ahc022.tester.tuning.search import Search
from ahc022.tester.tuning.storage import REPLAYS
from ahc022.tester.tuning.winner import pick

NO_GAIN = Interval(0.0, 0.0, 0.0, 0, 0.0)


class Finding(NamedTuple):
    """One band's winner, which is empty if the baseline won, and its gain on fresh cases."""

    band: Band
    winner: Values
    searched: float
    """The gain on the cases that chose it, which flatters it."""
    gain: Interval
    failures: tuple[int, int]
    """The baseline's and the winner's failed cases in the replay."""


class Verdict(NamedTuple):
    findings: list[Finding]
    gain: Interval

    @property
    def improved(self) -> bool:
        return self.gain.low > 0

    def keeps(self, finding: Finding) -> bool:
        return self.improved and finding.gain.low > 0

    def table(self, start: Table) -> Table:
        kept = filter(self.keeps, self.findings)
        return [*start, *(Rule(finding.winner, finding.band.ranges) for finding in kept)]


class Replays:
    """A replay is stored, so that resuming a study never gives one winner a second throw."""

    def __init__(
        self, plan: Plan, evaluators: Evaluators, folder: Path, progress: Progress
    ) -> None:
        self.plan, self.evaluators, self.progress = plan, evaluators, progress
        self.folder = folder / REPLAYS

    def verdict(self, searches: Sequence[Search]) -> Verdict:
        """With several bands, those that held are replayed once more, on yet other cases.

        The first replay chose them, so it would overstate their gain.
        """
        findings = [self._finding(*pair) for pair in zip(self.plan.bands, searches, strict=True)]
        if len(findings) == 1 and not self.plan.skipped:
            return Verdict(findings, findings[0].gain)
        sample = self.plan.source.sample
        held = [
            (len(within(sample, band.ranges)) / len(sample), self._play(band, winner, turn=1)[0])
            for band, winner, _, gain, _ in findings
            if gain.low > 0
        ]
        return Verdict(findings, overall(held) if held else NO_GAIN)

    def _finding(self, band: Band, search: Search) -> Finding:
        standings = search.standings()
        if standings is None or (row := pick(standings, band.space)) == 0:
            return Finding(band, {}, 0.0, NO_GAIN, (0, 0))
        winner = standings.entries[row].values
        each, failures = self._play(band, winner, turn=0)
        gain = mean_interval(each, looks=len(self.plan.bands))
        return Finding(band, winner, standings.means[row] - standings.means[0], gain, failures)

    def _play(self, band: Band, winner: Values, turn: int) -> tuple[Floats, tuple[int, int]]:
        turns = min(2, len(self.plan.bands) + len(self.plan.skipped))
        salt = digest([band.label, winner])
        cases = self.plan.source.fresh(band.ranges, band.replay, salt, turn, turns)
        evaluator = self.evaluators(cases)
        path = self.folder / f"{digest([salt, [case.identity for case in cases]])}.json"
        if path.exists():
            scores = np.array(read_json(path), float)
        else:
            self.progress.replaying(band.label, winner, len(cases))
            scores = replay(winner, evaluator)
            self.folder.mkdir(exist_ok=True)
            write_whole(path, json.dumps([list(map(json_number, row)) for row in scores.tolist()]))
        baseline_failed, winner_failed = np.isnan(scores).sum(axis=1).tolist()
        return gains(scores, evaluator), (baseline_failed, winner_failed)
