"""Progress on stderr: a line for each trial, under a live bar on a terminal."""

import sys
from contextlib import ExitStack
from typing import Self

from rich import progress as bars
from rich.console import Console

from ahc022.tester.core.outcome import Outcome
from ahc022.tester.tuning import Values
from ahc022.tester.tuning.standings import Entry, Standings
from ahc022.tester.views.text import counted, fixed, printable


def assignments(values: Values) -> str:
    return " ".join(f"{name}={value}" for name, value in values.items())


class Progress:
    def __init__(self) -> None:
        self.games = self.trials = 0
        self._failures: list[Outcome] = []
        self._bar = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.TaskProgressColumn(),
            bars.TextColumn("{task.fields[games]:,} games"),
            bars.TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
        )
        self._task = self._bar.add_task("Searching", total=1, games=0)
        self._per_game = 0.0
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            self._stack.enter_context(self._bar)
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    def say(self, text: str, style: str = "") -> None:
        self._bar.console.out(printable(text), style=style, highlight=False)

    def game(self, outcome: Outcome) -> None:
        self.games += 1
        if outcome.status != "AC":
            self._failures.append(outcome)
        self._bar.update(self._task, advance=self._per_game, games=self.games)

    def trial(self, band: str, entry: Entry, standings: Standings, done: float) -> None:
        """Show the baseline's score, or another trial's gain. `done` is the share that is over."""
        self.trials += 1
        numbers = [other.number for other in standings.entries]
        row = numbers.index(entry.number) if entry.number in numbers else None
        gain = "-" if row is None else fixed(standings.means[row] - standings.means[0], 4, "+")
        gain = gain if entry.values else fixed(standings.means[0], 4)
        leads = bool(entry.values) and row == standings.ranked[0]
        note = f"pruned at {entry.played.sum()}" if entry.kind == "pruned" else entry.kind
        note = "best so far" if leads else note
        line = f"{band}trial {entry.number:<4} {gain:>7}  {note:<14}{assignments(entry.values)}"
        self.say(line.rstrip(), "bold green" if leads else "dim" if entry.kind == "pruned" else "")
        self._report_failures()
        self._bar.update(self._task, completed=done)

    def replaying(self, band: str, winner: Values, cases: int) -> None:
        fresh = counted(cases, "fresh case")
        self.say(f"Replaying {assignments(winner)} and the baseline on {fresh} ({band})")
        self._per_game = 1 / (2 * cases or 1)
        self._bar.update(self._task, description="Replaying", completed=0)

    def _report_failures(self) -> None:
        if self._failures:
            first, failed = self._failures[0], counted(len(self._failures), "case")
            self.say(f"    {failed} failed, as in {first.status}: {first.message}", "red")
            self._failures.clear()
