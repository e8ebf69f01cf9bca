"""A line for each case as it finishes: in colour over a progress bar on a terminal, else plain."""

import math
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from queue import SimpleQueue
from typing import Self, TextIO

import numpy as np

from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.core.case import Case
from ahc022.tester.core.game import Outcome
from ahc022.tester.core.problem import Problem
from ahc022.tester.play.listener import Listener, Round
from ahc022.tester.stats import Floats
from ahc022.tester.stats.measures import relative
from ahc022.tester.store.folder import Store
from ahc022.tester.store.run import Run
from ahc022.tester.views.cases import title
from ahc022.tester.views.text import WIDEST, amount, printable, width_of

REDRAW = 0.1  # seconds
Show = Callable[[str, str], None]  # takes a case's text and its style


class RowFormat:
    """Formats a game as a row, in as many columns as fit. `best` is the best score by key.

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
            texts = {f"{case.features.get(name, math.nan):g}" for case in plan}
            if len(texts) > 1 or len(plan) == 1:
                widths[name] = max(map(len, texts))
        widths |= {"status": 0, "score": 11 if problem.metrics else 15}
        widths |= {"contest": 0} if problem.reference else {}
        widths |= {self.versus_best: 5, "mean": 5} | dict.fromkeys(problem.metrics, 0)
        widths |= {"time": 4, "MiB": 4}
        self.widths = {name: max(len(title(problem, name)), size) for name, size in widths.items()}
        for name in ("case", "MiB", *reversed((*problem.features, *problem.metrics))):
            if len(self.header()) > width:
                self.widths.pop(name, None)

    def header(self) -> str:
        return " ".join(title(self.problem, name).rjust(size) for name, size in self.widths.items())

    def count_earlier(self, relative: Floats) -> None:
        """Start the running mean from the games that a resumed run already has."""
        self.ratio_count, self.ratio_sum = len(relative), float(relative.sum())

    def beats_best(self, outcome: Outcome) -> bool:
        """Whether a score beats the best on its case. Call it before `row`, which updates that."""
        best = self.best.get(outcome.key, math.nan)
        better = outcome.score > best if self.problem.maximize else outcome.score < best
        return outcome.status == "AC" and better

    def row(self, number: int, case: Case, outcome: Outcome) -> str:
        """A game's row. `mean` is the running mean of `contest`, or else of `relative`."""
        problem, score = self.problem, outcome.legal_score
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


class LiveRows(Listener):
    """Shows each round on `out`, until its `with` block ends. `runs` are those that were begun."""

    def __init__(self, out: TextIO) -> None:
        self.out, self._stack = out, ExitStack()
        self.runs: Sequence[Run] = ()
        self.show: Show = lambda text, style: print(text, file=out, flush=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    def began(self, runs: Sequence[Run], opponent: str = "") -> None:
        self.runs, run = runs, runs[0]
        self.show(self.header(opponent), "")
        if self.out.isatty():
            bar = _terminal(self.out, len(run.plan) - len(run.lacking), len(run.plan))
            self.show = self._stack.enter_context(bar)

    def header(self, opponent: str) -> str:
        raise NotImplementedError


class RunRows(LiveRows):
    def header(self, opponent: str) -> str:
        run = self.runs[0]
        index = RunIndex(Store(run.path.parent, run.problem))
        runs = index.problem_runs(run)
        best = dict(zip(runs.keys.tolist(), runs.best_scores.tolist(), strict=True))
        self._format = RowFormat(run.problem, run.plan, best, width_of(self.out))
        if len(run.cases):
            self._format.count_earlier(index.table(run.name).relative)
        return self._format.header()

    def round(self, round: Round) -> None:
        outcome = round.games[0]
        style = "red" if outcome.status != "AC" else "green" * self._format.beats_best(outcome)
        self.show(self._format.row(round.number, round.case, outcome) + note(outcome), style)


class ProgressBar(Listener):
    """A bar alone, which suits a notebook too."""

    def began(self, runs: Sequence[Run], opponent: str = "") -> None:
        from tqdm.auto import tqdm

        self._bar = tqdm(total=len(runs[0].plan), desc=runs[0].name, unit="case")

    def round(self, round: Round) -> None:
        self._bar.update(round.number - self._bar.n)


def note(outcome: Outcome, who: str = "") -> str:
    """The line under a failed game's row."""
    return f"\n    {printable(who + outcome.message)}" if outcome.message else ""


@contextmanager
def _terminal(out: TextIO, done: int, total: int) -> Iterator[Show]:
    """Show rows above a progress bar. A thread draws them in groups, as drawing is slow."""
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
