"""A study's progress on stderr: a line for each trial, under a live bar on a terminal."""

import shlex
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from typing import Self

from rich import progress as bars
from rich.console import Console

from ahc022.tester.core.outcome import Outcome
from ahc022.tester.stats.measures import WORDS, shown_sign
from ahc022.tester.tuning import Values
from ahc022.tester.tuning.plan import Plan
from ahc022.tester.tuning.proposals import Winner
from ahc022.tester.tuning.search import Ended
from ahc022.tester.tuning.space import describe
from ahc022.tester.tuning.watcher import Watcher
from ahc022.tester.views.study import assignments, figure
from ahc022.tester.views.text import counted, printable

NAME_ADVICE = "Check its name, and that the solver reads it."


class Progress(Watcher):
    def __init__(self) -> None:
        self.games = self.trials = 0
        self._failures: list[Outcome] = []
        self._leaders: dict[str, Values] = {}
        self._bar = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.TaskProgressColumn(),
            bars.TextColumn("{task.fields[games]:,} games"),
            bars.TimeElapsedColumn(),
            bars.TextColumn("{task.fields[left]}"),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
        )
        self._task = self._bar.add_task("Searching", total=1, games=0, left="")
        self._per_game, self._band_width, self._sign = 0.0, 0, 1
        self._began = time.monotonic()
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    def began(self, folder: Path, plan: Plan, trials: int) -> None:
        state = f"resumed after {counted(trials, 'trial')}" if trials else "new"
        cases = counted(sum(len(band.cases) for band in plan.bands), "case")
        where, words = counted(len(plan.bands), "band"), WORDS[plan.measure]
        self._say(f"Study {folder.name} ({state}): {cases} in {where}")
        self._say(f"The measure is {plan.measure}: gains are in mean {words}, and more is better.")
        for name, dimension in {
            k: v for b in plan.bands for k, v in b.space.dimensions.items()
        }.items():
            self._say(f"  {name}: {describe(dimension)}")
        for low, high in plan.bands[0].space.orders:
            self._say(f"  {low} stays below {high}")
        for label in plan.skipped:
            self._say(f"Leaving {label} alone: it has too few cases, or nothing to tune.")
        if len(plan.bands) > 1:
            self._band_width = max(len(band.label) for band in plan.bands) + 2
        self._sign = shown_sign(plan.measure, plan.setup.problem.maximize)
        self._began = time.monotonic()
        if sys.stderr.isatty():
            self._stack.enter_context(self._bar)

    def own_copy(self, files: Sequence[str]) -> None:
        self._say(f"The study goes on with its own copy of {', '.join(files[:5])}.")

    def unnamed(self, parameter: str) -> None:
        self._say(
            f"{parameter} is nowhere in the solver's command or code. {NAME_ADVICE}", "yellow"
        )

    def idle(self, parameter: str, games: int) -> None:
        tried = counted(games, "game")
        self._say(
            f"{parameter} has no effect: it changed no score in {tried}. {NAME_ADVICE}", "yellow"
        )

    def game(self, outcome: Outcome) -> None:
        self.games += 1
        if outcome.status != "AC":
            self._failures.append(outcome)
        self._bar.update(self._task, advance=self._per_game, games=self.games)

    def trial(self, band: str, ended: Ended, leader: Winner, done: float) -> None:
        """Show the baseline's score, or another trial's gain; and the leader, if it is new."""
        self.trials += 1
        values, prefix = ended.trial.values, self._prefix(band)
        shown = figure(ended.gain) if values else figure(self._sign * ended.value, "")
        seconds = (time.monotonic() - self._began) * max(0, 1 / done - 1)
        # A baseline has many games, so by the count of trials it would promise far too long.
        left = f"{timedelta(seconds=round(seconds))} left" if values else ""
        games, setting = counted(len(ended.trial.cases), "game"), assignments(values) or "baseline"
        line = f"{prefix}trial {ended.number:<4} {shown:>7} in {games:<9} {left:<13} {setting}"
        self._say(line, "dim" if values else "")
        self._report_failures()
        if leader.gain > 0 and leader.values != self._leaders.get(band):
            self._leaders[band] = leader.values
            about = f"about {figure(leader.gain)}"
            self._say(f"{prefix}best so far, {about}: {assignments(leader.values)}", "bold green")
        self._bar.update(self._task, completed=done, left=left)

    def used_up(self, band: str) -> None:
        self._say(f"{self._prefix(band)}Every set of values has been tried.")

    def replaying(self, band: str, winner: Values, cases: int) -> None:
        fresh = counted(cases, "fresh case")
        self._say(f"Replaying {assignments(winner)} and the baseline on up to {fresh} ({band})")
        self._per_game = 1 / (2 * cases)
        self._bar.update(self._task, description="Replaying", completed=0, left="")

    def stopped(self, folder: Path) -> None:
        resume = f"--name {shlex.quote(folder.name)}"
        self._say(f"Stopped. Add {resume} to go on, and --trials 0 for the verdict.")

    def _prefix(self, band: str) -> str:
        return band.ljust(self._band_width) if self._band_width else ""

    def _say(self, text: str, style: str = "") -> None:
        self._bar.console.out(printable(text), style=style, highlight=False)

    def _report_failures(self) -> None:
        if self._failures:
            first, failed = self._failures[0], counted(len(self._failures), "game")
            self._say(f"    {failed} failed, as in {first.status}: {first.message}", "red")
            self._failures.clear()
