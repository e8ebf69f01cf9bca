"""A verdict as JSON, and as text."""

import shlex
from pathlib import Path
from typing import Any

from ahc022.tester.core.numbers import json_number
from ahc022.tester.stats.paired import Interval, more_cases_needed
from ahc022.tester.tuning import Values
from ahc022.tester.tuning.progress import assignments
from ahc022.tester.tuning.specs import common
from ahc022.tester.tuning.verdict import Finding, Verdict
from ahc022.tester.views.table import Row, table
from ahc022.tester.views.text import Line, counted, fixed, printable, prose
from ahc022.tester.views.values import difference_text


def sentence(verdict: Verdict) -> str:
    gain, kept = verdict.gain, sum(map(verdict.keeps, verdict.findings))
    measured = f"{difference_text(gain)} in relative score on {counted(gain.cases, 'fresh case')}"
    if verdict.improved:
        where = f", from {kept} of {len(verdict.findings)} bands" * (len(verdict.findings) > 1)
        return f"A clear gain: {measured}{where}."
    if not any(finding.winner for finding in verdict.findings):
        return "No trial beat the baseline, so the baseline is kept."
    if not gain.cases:
        return "No band has a clear gain on fresh cases, so the baseline is kept."
    text = f"No clear gain: {measured}. The baseline is kept."
    if gain.mean > 0 and (more := more_cases_needed(gain)):
        text += f" A gain of that size needs about {gain.cases + more:,} cases to show (--replay)."
    return text


def document(verdict: Verdict) -> dict[str, Any]:
    """`best` is what to use, on all the cases in scope; values that go by band are in `bands`."""
    each = [_best(verdict, finding) for finding in verdict.findings]
    return {
        "best": common(each),
        **_figures(verdict.gain),
        "improved": verdict.improved,
        "sentence": sentence(verdict),
        "bands": [
            {
                "label": finding.band.label,
                "ranges": {
                    k: list(map(json_number, span)) for k, span in finding.band.ranges.items()
                },
                "best": dict(best),
                "winner": dict(finding.winner),
                "searched_gain": finding.searched,
                **_figures(finding.gain),
                "improved": verdict.keeps(finding),
                "failures": dict(zip(("baseline", "winner"), finding.failures, strict=True)),
            }
            for finding, best in zip(verdict.findings, each, strict=True)
        ],
    }


def text(verdict: Verdict, params: Path) -> list[list[Line]]:
    header = ["band", "gain in search", "fresh cases", "gain", "low", "high", "kept"]
    rows = [
        Row(
            [
                finding.band.label,
                fixed(finding.searched, 4, "+"),
                f"{finding.gain.cases:,}",
                *(fixed(figure, 4, "+") for figure in finding.gain[:3]),
                "winner" if verdict.keeps(finding) else "baseline",
            ]
        )
        for finding in verdict.findings
    ]
    winners = [
        line
        for finding in verdict.findings
        if finding.winner
        for line in prose(_winner_text(finding), indent="    ")
    ]
    kept = "new values" if verdict.improved else "baseline"
    return [
        table(header, rows),
        winners,
        prose(sentence(verdict), "bold green" if verdict.improved else "bold"),
        [Line(printable(f"For the {kept}: --params {shlex.quote(str(params))}"))],
    ]


def _winner_text(finding: Finding) -> str:
    baseline, winner = finding.failures
    failed = f" (it failed {winner} fresh cases; the baseline failed {baseline})"
    return f"Winner for {finding.band.label}: {assignments(finding.winner)}" + failed * bool(
        baseline or winner
    )


def _best(verdict: Verdict, finding: Finding) -> Values:
    space = finding.band.space
    return finding.winner if verdict.keeps(finding) else space.baseline() or space.start


def _figures(gain: Interval) -> dict[str, Any]:
    figures = {"gain": gain.mean, "low": gain.low, "high": gain.high, "cases": gain.cases}
    return {name: json_number(figure) for name, figure in figures.items()}
