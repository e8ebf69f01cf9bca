"""A study's verdict as JSON, and as text."""

import shlex
from pathlib import Path
from typing import Any

from ahc022.tester.core.numbers import json_number
from ahc022.tester.stats.measures import WORDS
from ahc022.tester.stats.paired import Interval, more_cases_needed
from ahc022.tester.tuning import Values
from ahc022.tester.tuning.proposals import ParameterEffect
from ahc022.tester.tuning.space import common
from ahc022.tester.tuning.verdict import Finding, Verdict
from ahc022.tester.views.table import Row, table
from ahc022.tester.views.text import Line, counted, fixed, printable, prose
from ahc022.tester.views.values import difference_text


def assignments(values: Values) -> str:
    return " ".join(f"{name}={value}" for name, value in values.items())


def figure(value: float, sign: str = "+") -> str:
    """A total is large, and needs no decimals."""
    return fixed(value, 0 if abs(value) >= 100 else 4, sign)


def sentence(verdict: Verdict) -> str:
    findings, gain = verdict.findings, verdict.gain
    unit = "mean score (total)" if verdict.measure == "total" else WORDS[verdict.measure]
    measured = f"{difference_text(gain)} in {unit} on {counted(gain.cases, 'fresh case')}"
    risky = [finding for finding in findings if finding.held_back]
    held_back = " ".join(
        f"The winner for {each.band.label} scores more, but {_failures(each)}." for each in risky
    )
    if verdict.improved:
        kept = sum(map(verdict.keeps, findings))
        where = f", from {kept} of {len(findings)} bands" if len(findings) > 1 else ""
        return f"A clear gain: {measured}{where}. {held_back}".strip()
    if risky and len(findings) == 1:
        return f"The winner gains {measured}, but {_failures(risky[0])}. The baseline is kept."
    if risky:
        return f"{held_back} The baseline is kept."
    if not any(finding.winner.values for finding in findings):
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
        "measure": verdict.measure,
        "covers": verdict.covers,
        "bands": [
            {
                "label": finding.band.label,
                "ranges": {k: [*map(json_number, v)] for k, v in finding.band.ranges.items()},
                "best": dict(best),
                "winner": dict(finding.winner.values),
                "searched_gain": finding.winner.gain,
                **_figures(finding.gain),
                "improved": verdict.keeps(finding),
                "failures": dict(zip(("baseline", "winner"), finding.failures, strict=True)),
                "held_back": finding.held_back,
                "parameters": [effect._asdict() for effect in finding.winner.effects],
            }
            for finding, best in zip(verdict.findings, each, strict=True)
        ],
    }


def text(verdict: Verdict, params: Path, risky: Path | None) -> list[list[Line]]:
    header = ["band", "gain in search", "fresh cases", "gain", "low", "high", "kept"]
    rows = [
        Row(
            [
                finding.band.label,
                figure(finding.winner.gain),
                f"{finding.gain.cases:,}",
                *map(figure, finding.gain[:3]),
                "winner" if verdict.keeps(finding) else "baseline",
            ]
        )
        for finding in verdict.findings
    ]
    files = {"the new values" if verdict.improved else "the baseline": params}
    if risky:
        files["the gain with its failures"] = risky
    return [
        *filter(None, map(_winner_lines, verdict.findings)),
        table(header, rows),
        prose(sentence(verdict), "bold green" if verdict.improved else "bold"),
        [Line(printable(f"For {k}: --params {shlex.quote(str(v))}")) for k, v in files.items()],
    ]


def _winner_lines(finding: Finding) -> list[Line]:
    winner, label = finding.winner, finding.band.label
    lines = []
    if winner.values:
        failed = f" ({_failures(finding)})" if any(finding.failures) else ""
        lines += prose(f"Winner for {label}: {assignments(winner.values)}{failed}", indent="    ")
    elif winner.effects:
        lines += prose(f"For {label}, the baseline won.")
    if winner.effects:
        header = ["parameter", "value", "worst value costs", "mattered"]
        lines += table(header, list(map(_effect_row, winner.effects)), left=(0, 3))
    return lines


def _effect_row(effect: ParameterEffect) -> Row:
    word = "yes" if effect.mattered else "not clearly"
    note = f"at the {effect.edge} edge of its range" if effect.edge else ""
    return Row([effect.name, str(effect.value), figure(effect.effect, ""), word], note)


def _failures(finding: Finding) -> str:
    baseline, winner = finding.failures
    return f"it failed {counted(winner, 'fresh case')} where the baseline failed {baseline}"


def _best(verdict: Verdict, finding: Finding) -> Values:
    space = finding.band.space
    return finding.winner.values if verdict.keeps(finding) else space.baseline() or space.start


def _figures(gain: Interval) -> dict[str, Any]:
    figures = {"gain": gain.mean, "low": gain.low, "high": gain.high, "cases": gain.cases}
    return {name: json_number(value) for name, value in figures.items()}
