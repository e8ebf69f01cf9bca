"""A study's progress on stderr, and its verdict as JSON and as text."""

import shlex
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from typing import Any, Self

from rich import progress as bars
from rich.console import Console, Group
from rich.live import Live
from rich.text import Text
from tqdm.auto import tqdm

from ahc022.tester.core.game import Outcome
from ahc022.tester.core.numbers import json_number
from ahc022.tester.core.translation import code_line
from ahc022.tester.stats.measures import WORDS, Scale
from ahc022.tester.stats.paired import Interval, more_cases_needed
from ahc022.tester.tuning import Values
from ahc022.tester.tuning.hazards import MARGIN
from ahc022.tester.tuning.plan import Plan
from ahc022.tester.tuning.search import Ended
from ahc022.tester.tuning.space import describe
from ahc022.tester.tuning.storage import DATABASE
from ahc022.tester.tuning.study import StudyResult
from ahc022.tester.tuning.verdict import Finding, Verdict
from ahc022.tester.tuning.watcher import Watcher
from ahc022.tester.tuning.winner import ParameterEffect, Winner
from ahc022.tester.views.table import Row, table
from ahc022.tester.views.text import Line, counted, fixed, printable, prose
from ahc022.tester.views.values import difference_text

FAILURES_TOLD = 3
NEAR_THE_LIMIT = 0.5
LANGUAGES = {".cpp": "C++", ".rs": "Rust", ".py": "Python"}


def assignments(values: Values) -> str:
    return " ".join(f"{name}={shlex.quote(str(value))}" for name, value in values.items())


def figure(value: float, sign: str = "+") -> str:
    """A total is large, and needs no decimals."""
    return fixed(value, 0 if abs(value) >= 100 else 4, sign)


def sentence(verdict: Verdict) -> str:
    findings, gain = verdict.findings, verdict.gain
    unit = "mean score (total)" if verdict.measure == "total" else WORDS[verdict.measure]
    measured = f"{difference_text(gain)} in {unit} on {counted(gain.cases, 'fresh case')}"
    risky = [finding for finding in findings if finding.held_back]
    held_back = " ".join(
        f"The search's best for {each.band.label} scores more, but {_failures(each)}."
        for each in risky
    )
    if verdict.improved:
        kept = sum(map(verdict.keeps, findings))
        where = f", from {kept} of {len(findings)} bands" if len(findings) > 1 else ""
        return f"A clear gain: {measured}{where}. {held_back}".strip()
    if risky and len(findings) == 1:
        return (
            f"The search's best gains {measured}, but {_failures(risky[0])}. The baseline is kept."
        )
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


def study_json(result: StudyResult) -> dict[str, Any]:
    """`best` is what to use, on all the cases in scope; values that go by band are in `bands`."""
    verdict = result.verdict
    return {
        "best": result.best,
        **_figures(verdict.gain),
        "improved": verdict.improved,
        "sentence": sentence(verdict),
        "measure": verdict.measure,
        "covers": verdict.covers,
        "bands": [
            {
                "label": finding.band.label,
                "ranges": {k: [*map(json_number, v)] for k, v in finding.band.ranges.items()},
                "best": dict(verdict.best(finding)),
                "winner": dict(finding.winner.values),
                "searched_gain": finding.winner.gain,
                **_figures(finding.gain),
                "improved": verdict.keeps(finding),
                "failures": dict(zip(("baseline", "winner"), finding.failures, strict=True)),
                "held_back": finding.held_back,
                "slowest": finding.winner.slowest,
                "formulas": [curve._asdict() for curve in finding.winner.formulas],
                "parameters": [effect._asdict() for effect in finding.winner.effects],
            }
            for finding in verdict.findings
        ],
        "name": result.name,
        "params": str(result.params_file),
        "risky_params": result.risky_file and str(result.risky_file),
        "unproven_params": result.unproven_file and str(result.unproven_file),
        "database": str(result.folder / DATABASE),
        "trials": result.trials,
        "games": result.games,
    }


def study_lines(result: StudyResult, params: Path, more: Sequence[str] = ()) -> list[list[Line]]:
    """`more` are the words that a suggested command needs."""
    verdict = result.verdict
    header = ["band", "gain in search", "fresh cases", "gain", "low", "high", "kept"]
    rows = [
        Row(
            [
                finding.band.label,
                figure(finding.winner.gain),
                f"{finding.gain.cases:,}",
                *map(figure, finding.gain[:3]),
                "new values" if verdict.keeps(finding) else "baseline",
            ]
        )
        for finding in verdict.findings
    ]
    files = {"the new values" if verdict.improved else "the baseline": params}
    if result.risky_file:
        files["the gain with its failures"] = result.risky_file
    advice = [f"For {name}: --params {shlex.quote(str(path))}" for name, path in files.items()]
    if unproven := result.unproven_file:
        words = ["ahc022", "run", "--vs", "best", "--params", str(unproven), *more]
        advice.append(f"To race the values that were not proven: {shlex.join(words)}")
    if verdict.improved:
        words = ["ahc022", "bundle", "--study", result.name, *more]
        advice.append(f"To submit the result: {shlex.join(words)}")
    return [
        *(_value_lines(verdict, finding) for finding in verdict.findings),
        table(header, rows),
        *(_code_lines(result, finding) for finding in verdict.findings if verdict.keeps(finding)),
        prose(sentence(verdict), "bold green" if verdict.improved else "bold"),
        [Line(printable(text)) for text in advice],
    ]


def _value_lines(verdict: Verdict, finding: Finding) -> list[Line]:
    """Only values that are kept are called the winner. A formula has a line to itself."""
    winner, label, lines = finding.winner, finding.band.label, list[Line]()
    heading = f"Winner for {label}:"
    if not verdict.keeps(finding):
        kept = assignments(verdict.best(finding)) or "the starting values"
        lines += prose(f"For {label}, the baseline is kept: {kept}", indent="    ")
        heading = "The best that the search found was"
    formulas = {curve.name: winner.values[curve.name] for curve in winner.formulas}
    plain = assignments({k: v for k, v in winner.values.items() if k not in formulas})
    if winner.values:
        failed = f" ({_failures(finding)})" * any(finding.failures)
        lines += prose(f"{heading} {plain}{failed}", indent="    ")
        lines += [Line(printable(f"    {name} = {text}")) for name, text in formulas.items()]
    if winner.slowest and winner.slowest > NEAR_THE_LIMIT:
        lines += prose(
            f"With these values, the slowest case of the search should take {winner.slowest:.0%} "
            f"of the time limit. The search keeps a margin of at least {MARGIN:.0%}."
        )
    if winner.values and finding.band.depends.axes and not formulas:
        features = " or ".join(axis.name for axis in finding.band.depends.axes)
        lines += prose(f"The games do not show that any value should follow {features}.")
    if winner.effects:
        header = [
            "parameter",
            "middle value" if winner.formulas else "value",
            "worst value costs",
            "mattered",
        ]
        lines += table(header, list(map(_effect_row, winner.effects)), left=(0, 3))
    return lines


def _code_lines(result: StudyResult, finding: Finding) -> list[Line]:
    """The formulas in each language that the solver's source has, or else in C++."""
    names = dict.fromkeys(curve.name for curve in finding.winner.formulas)
    features, lines = [curve.feature for curve in finding.winner.formulas], []
    where = f", for {finding.band.label}" * bool(finding.band.ranges)
    for suffix in [each for each in LANGUAGES if each in result.suffixes] or [".cpp"]:
        lines.append(f"To paste into {LANGUAGES[suffix]}{where}:")
        lines += [f"    {code_line(k, finding.winner.values[k], suffix, features)}" for k in names]
    return [Line(printable(line)) for line in lines] if names else []


def _effect_row(effect: ParameterEffect) -> Row:
    word = "yes" if effect.mattered else "not clearly"
    note = f"at the {effect.edge} edge of its range" if effect.edge else ""
    return Row([effect.name, str(effect.value), figure(effect.effect, ""), word], note)


def _failures(finding: Finding) -> str:
    baseline, winner = finding.failures
    return f"it failed {counted(winner, 'fresh case')} where the baseline failed {baseline}"


def _figures(gain: Interval) -> dict[str, Any]:
    figures = {"gain": gain.mean, "low": gain.low, "high": gain.high, "cases": gain.cases}
    return {name: json_number(value) for name, value in figures.items()}


class TrialRows(Watcher):
    """On a terminal, a bar under the best values so far. Elsewhere, a line for each trial."""

    def __init__(self) -> None:
        self.games, self._name = 0, ""
        self._failures: list[Outcome] = []
        self._leaders: dict[str, str] = {}
        self._is_live, self._failures_told = sys.stderr.isatty(), 0
        self._bar = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.TaskProgressColumn(),
            bars.TextColumn("{task.fields[games]:,} games"),
            bars.TimeElapsedColumn(),
            bars.TextColumn("{task.fields[left]}"),
            console=Console(stderr=True),
        )
        self._task = self._bar.add_task("Searching", total=1, games=0, left="")
        self._per_game, self._band_width, self._sign = 0.0, 0, 1
        self._began = time.monotonic()
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *error: object) -> None:
        self._stack.close()
        if self._name and kind in (KeyboardInterrupt, SystemExit):  # the second is SIGTERM
            resume = f"--name {shlex.quote(self._name)}"
            self._say(f"Stopped. Add {resume} to go on, and --trials 0 for the verdict.")

    def began(self, folder: Path, plan: Plan, trials: int) -> None:
        self._name, measure = folder.name, plan.request.measure
        state = f"resumed after {counted(trials, 'trial')}" if trials else "new"
        cases = counted(sum(len(band.cases) for band in plan.bands), "case")
        where, words = counted(len(plan.bands), "band"), WORDS[measure]
        self._say(f"Study {folder.name} ({state}): {cases} in {where}")
        self._say(f"The measure is {measure}: gains are in mean {words}, and more is better.")
        for name, dimension in {
            k: v for b in plan.bands for k, v in b.space.dimensions.items()
        }.items():
            self._say(f"  {name}: {describe(dimension)}")
        for low, high in plan.bands[0].space.orders:
            self._say(f"  {low} stays below {high}")
        if followed := dict.fromkeys(a.name for band in plan.bands for a in band.depends.axes):
            self._say(f"  Each number may follow {', '.join(followed)}")
        for label in plan.skipped:
            self._say(f"Leaving {label} alone: it has too few cases, or nothing to tune.")
        if len(plan.bands) > 1:
            self._band_width = max(len(band.label) for band in plan.bands) + 2
        self._sign = Scale(measure, plan.request.problem.maximize).sign
        self._began = time.monotonic()
        if self._is_live:
            live = Live(
                console=self._bar.console,
                get_renderable=self._panel,
                transient=True,
                redirect_stdout=False,
            )
            self._stack.enter_context(live)

    def idle(self, parameter: str, games: int) -> None:
        tried = counted(games, "game")
        self._say(
            f"{parameter} has no effect: it changed no score in {tried}. "
            "Check that the solver reads it.",
            "yellow",
        )

    def game(self, outcome: Outcome) -> None:
        self.games += 1
        if outcome.status != "AC":
            self._failures.append(outcome)
        self._bar.update(self._task, advance=self._per_game, games=self.games)

    def trial(self, band: str, ended: Ended, leader: Winner, done: float) -> None:
        """Show the baseline's score, or another trial's gain; and the leader, if it is new."""
        values, prefix = ended.trial.played, self._prefix(band)
        shown = figure(ended.gain) if values else figure(self._sign * ended.value, "")
        seconds = (time.monotonic() - self._began) * max(0, 1 / done - 1)
        # A baseline has many games, so by the count of trials it would promise far too long.
        left = f"{timedelta(seconds=round(seconds))} left" if values else ""
        games, setting = counted(len(ended.trial.cases), "game"), assignments(values) or "baseline"
        line = f"{prefix}trial {ended.number:<4} {shown:>7} in {games:<9} {left:<13} {setting}"
        if not self._is_live:
            self._say(line, "dim" if values else "")
        self._report_failures()
        sure = f"at least {figure(leader.gain)}" if leader.gain > 0 else "with no sure gain yet"
        best = f"{prefix}best so far, {sure}: {assignments(leader.values)}"
        if leader.values and best != self._leaders.get(band):
            self._leaders = self._leaders | {band: best}  # another thread draws them
            if not self._is_live:
                self._say(best)
        self._bar.update(self._task, completed=done, left=left)

    def used_up(self, band: str) -> None:
        self._say(f"{self._prefix(band)}Every set of values has been tried.")

    def replaying(self, band: str, winner: Values, cases: int) -> None:
        fresh = counted(cases, "fresh case")
        self._say(f"Replaying {assignments(winner)} and the baseline on up to {fresh} ({band})")
        self._per_game = 1 / (2 * cases)
        self._bar.update(self._task, description="Replaying", completed=0, left="")

    def _panel(self) -> Group:
        return Group(*(Text(printable(line), "bold") for line in self._leaders.values()), self._bar)

    def _prefix(self, band: str) -> str:
        return band.ljust(self._band_width) if self._band_width else ""

    def _say(self, text: str, style: str = "") -> None:
        self._bar.console.out(printable(text), style=style, highlight=False)

    def _report_failures(self) -> None:
        """A search at the edge of a limit fails often, so a terminal gets only the first few."""
        if self._failures and not (self._is_live and self._failures_told >= FAILURES_TOLD):
            self._failures_told += 1
            first, failed = self._failures[0], counted(len(self._failures), "game")
            self._say(f"    {failed} failed, as in {first.status}: {first.message}", "red")
        self._failures.clear()


class StudyBar(Watcher):
    """A bar alone, which suits a notebook too."""

    def began(self, folder: Path, plan: Plan, trials: int) -> None:
        self._bar = tqdm(total=100, desc=folder.name, unit="%")

    def trial(self, band: str, ended: Ended, leader: Winner, done: float) -> None:
        self._bar.update(min(100, round(100 * done)) - self._bar.n)
        if done >= 1:
            self._bar.close()
