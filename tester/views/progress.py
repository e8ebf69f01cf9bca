"""A line for each case as it finishes: in colour over a progress bar on a terminal, else plain."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from queue import SimpleQueue
from typing import TextIO

import numpy as np

from ahc022.tester.core.case import Case
from ahc022.tester.core.game import Outcome
from ahc022.tester.core.problem import Problem
from ahc022.tester.stats import Floats
from ahc022.tester.stats.measures import relative
from ahc022.tester.views.cases import title
from ahc022.tester.views.text import WIDEST, amount, printable

REDRAW = 0.1  # seconds
Show = Callable[[str, str], None]  # takes a case's text and its style


class Table:
    """As many columns as fit, of fixed width. `best` is the best stored score by content key.

    As in the summary, a game's own score counts towards the best on its case.
    """

    def __init__(
        self,
        problem: Problem,
        plan: Sequence[Case],
        best: Mapping[int, float],
        width: int = WIDEST,
    ) -> None:
        self.problem, self.best = problem, dict(best)
        self.versus_best = "best" if problem.reference else "relative"
        self.ratio_count, self.ratio_sum = 0, 0.0
        widths = {"case": len(str(len(plan))), "seed": len(str(max(i.seed for i in plan)))}
        for name in problem.features:
            widths[name] = max(len(f"{case.features[name]:g}") for case in plan)
        widths |= {"status": 0, "score": 11 if problem.metrics else 15}
        widths |= {"contest": 0} if problem.reference else {}
        widths |= {self.versus_best: 5, "mean": 5} | dict.fromkeys(problem.metrics, 0)
        widths |= {"time": 4, "MiB": 4}
        self.widths = {name: max(len(title(problem, name)), size) for name, size in widths.items()}
        for name in ("case", "MiB", *reversed((*problem.features, *problem.metrics))):
            if len(self.header()) > width:
                del self.widths[name]

    def header(self) -> str:
        return " ".join(title(self.problem, name).rjust(size) for name, size in self.widths.items())

    def count_earlier(self, relative: Floats) -> None:
        """Start the running mean from the games that a resumed run already has."""
        self.ratio_count, self.ratio_sum = len(relative), float(relative.sum())

    def beats_best(self, outcome: Outcome) -> bool:
        """Ask before `row`, which takes the score in."""
        best = self.best.get(outcome.key, math.nan)
        better = outcome.score > best if self.problem.maximize else outcome.score < best
        return outcome.status == "AC" and better

    def row(self, number: int, case: Case, outcome: Outcome) -> str:
        """`mean` is the running mean of `contest` where there is one, and else of `relative`."""
        problem, passed = self.problem, outcome.status == "AC"
        score = outcome.score if passed else math.nan
        better = np.fmax if problem.maximize else np.fmin
        best = self.best[outcome.key] = float(better(score, self.best.get(outcome.key, math.nan)))
        ratios = {self.versus_best: float(relative(score, best, problem.maximize))}
        if problem.reference:
            reference = problem.reference.scores(lambda name: np.array(case.features[name]))
            ratios["contest"] = float(relative(score, reference, problem.maximize))
        self.ratio_count += 1
        self.ratio_sum += ratios.get("contest", ratios[self.versus_best])
        ratios["mean"] = self.ratio_sum / self.ratio_count
        cells = {name: f"{value:g}" for name, value in case.features.items()}
        cells |= {"case": str(number), "seed": str(case.seed), "status": outcome.status}
        if outcome.memory:
            cells["MiB"] = f"{outcome.memory / 2**20:.0f}"
        for name, value in (ratios | {"time": outcome.seconds}).items():
            cells[name] = _fitted(
                value, self.widths[name], *(f"{value:.{k}f}" for k in (3, 2, 1, 0))
            )
        for name, value in {"score": outcome.score, **outcome.metrics}.items():
            cells[name] = _fitted(value, self.widths.get(name, 0), *amount(value))
        return " ".join(cells.get(name, "-").rjust(width) for name, width in self.widths.items())


def follow(
    results: Iterable[tuple[Case, Outcome]], table: Table, done: int, total: int, out: TextIO
) -> None:
    print(table.header(), file=out, flush=True)
    with live_rows(out, done, total) as show:
        for number, (case, outcome) in enumerate(results, done + 1):
            note = f"\n    {printable(outcome.message)}" if outcome.message else ""
            style = "green" if table.beats_best(outcome) else ""
            show(
                table.row(number, case, outcome) + note, style if outcome.status == "AC" else "red"
            )


def live_rows(out: TextIO, done: int, total: int) -> AbstractContextManager[Show]:
    return _terminal(out, done, total) if out.isatty() else _pipe(out)


@contextmanager
def _pipe(out: TextIO) -> Iterator[Show]:
    yield lambda text, style: print(text, file=out, flush=True)


@contextmanager
def _terminal(out: TextIO, done: int, total: int) -> Iterator[Show]:
    """Drawing costs more than a fast case, so a thread draws what has gathered now and then."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress
    from rich.text import Text

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(file=out)
    bar = Progress(*columns, console=console, auto_refresh=False, transient=True)
    task = bar.add_task("Playing", total=total, completed=done)
    waiting: SimpleQueue[Text] = SimpleQueue()
    ended = threading.Event()

    def draw() -> None:
        last = False
        while not last:
            last = ended.wait(REDRAW)
            rows = [waiting.get() for _ in range(waiting.qsize())]
            bar.update(task, advance=len(rows), refresh=True)
            if rows:
                console.print(Text("\n").join(rows))

    with bar:
        thread = threading.Thread(target=draw)
        thread.start()
        try:
            yield lambda text, style: waiting.put(Text(text, style))
        finally:
            ended.set()
            thread.join()


def _fitted(value: float, width: int, *forms: str) -> str:
    """The first of the value's forms that fits, or else its leading digit and exponent."""
    texts = (*forms, f"{value:.0e}")
    return next((text for text in texts if len(text) <= width), "#" * width)
