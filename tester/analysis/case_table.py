"""A run's cases as named columns, with their relative scores."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.tester.core.conditions import Column
from ahc022.tester.core.measure import Measure
from ahc022.tester.core.numbers import json_number
from ahc022.tester.core.problem import Problem
from ahc022.tester.stats import Bools, Floats, Ints
from ahc022.tester.stats.measures import WORDS, shown_sign
from ahc022.tester.stats.relative import relative
from ahc022.tester.store.run import Run

Against = Literal["contest", "best"]


@dataclass(frozen=True, eq=False)
class CaseTable:
    """The cases at `rows` of a run. `games[name]` is a column of the store.

    best: the best stored score on each. against: what `relative` divides by.
    pooled: the values of all the run's games among the stored runs, unless `measure` is relative.
    """

    run: Run
    rows: Ints
    best: Floats
    against: Against
    measure: Measure = "relative"
    pooled: Floats | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str) -> Column:
        return self.run.cases[name][self.rows]

    def feature(self, name: str) -> Floats:
        """NaN throughout if the run has no such feature."""
        return self[name] if name in self.run.problem.features else np.full(len(self), np.nan)

    def take(self, which: Ints | Bools | list[int]) -> "CaseTable":
        return replace(self, rows=self.rows[which], best=self.best[which])

    @cached_property
    def ok(self) -> Bools:
        return self["status"] == "AC"

    @property
    def failed(self) -> int:
        return int(np.sum(~self.ok))

    @property
    def clean(self) -> Bools:
        """Accepted, and with no wrong answer where the problem has those."""
        return self.run.problem.clean(self.__getitem__)

    @property
    def merit(self) -> Floats:
        return merit(self.run)[self.rows]

    @cached_property
    def versus_best(self) -> Floats:
        score = np.where(self.ok, self["score"], np.nan)
        return relative(score, self.best, self.run.problem.maximize)

    @cached_property
    def versus_contest(self) -> Floats:
        """Against the problem's reference; NaN if it has none."""
        problem = self.run.problem
        if not problem.reference:
            return np.full(len(self), np.nan)
        score = np.where(self.ok, self["score"], np.nan)
        return relative(score, problem.reference.scores(self.__getitem__), problem.maximize)

    @property
    def relative(self) -> Floats:
        return self.versus_contest if self.against == "contest" else self.versus_best

    @property
    def values(self) -> Floats:
        """Each game's value under the measure. Higher is better, and a failure is the lowest."""
        return self.relative if self.pooled is None else self.pooled[self.rows]

    @property
    def sign(self) -> int:
        """Multiply `values` by this to show them: -1 if people expect lower to be better."""
        return shown_sign(self.measure, self.run.problem.maximize)

    @property
    def measure_words(self) -> str:
        """What a value is called, such as "rank score"."""
        return WORDS[self.measure]

    @property
    def against_words(self) -> str:
        """In words, what `relative` is relative to."""
        return against_words(self.run.problem, self.against)

    @property
    def stored_names(self) -> list[str]:
        return self.run.problem.columns

    @property
    def data_names(self) -> dict[str, str]:
        """The columns of `[DATA]` values. One whose name is taken goes by `data.NAME`."""
        taken = {*self.stored_names, "relative", "contest", "best", "band", "message"}
        return {f"data.{name}" if name in taken else name: name for name in self.run.data}

    def resolve(self, name: str, not_outcome: bool = False) -> str:
        """The column that a user means by `name`, in whatever case they typed it."""
        names = [*self.stored_names, "relative"]
        if name not in names:  # Reading [DATA] is slow, so the usual names do without.
            names += self.data_names
        known = {column.lower(): column for column in reversed(names)}
        for column, title in self.run.problem.titles.items():
            known.setdefault(title, column)
        found = name if name in names else known.get(name.strip().lower())
        if found is None:
            raise UserError(f"run {self.run.name} has no column {name!r}, only {', '.join(names)}")
        given = [*self.run.problem.features, "seed"]
        if not_outcome and found in {*self.stored_names, "relative"} - {*given}:
            raise UserError(
                f"{found} is an outcome, and cases chosen by one run's outcome give a false "
                f"difference; use {', '.join(given)} or a [DATA] value"
            )
        return found

    def column(self, name: str) -> Column:
        """Any column: numbers with NaN where one is missing, or else text."""
        name = self.resolve(name)
        if name in self.stored_names:
            return self[name]
        if name == "relative":
            return self.relative
        values = self.run.data[self.data_names[name]]
        if any(isinstance(value, str) for value in values):
            texts = ["" if value is None else str(json_number(value)) for value in values]
            return np.array(texts, dtype=object)[self.rows]
        return np.array(values, dtype=float)[self.rows]

    def sorted_by(self, name: str, reverse: bool = False) -> "CaseTable":
        """Missing values come last either way."""
        column = self.column(name)
        rank = np.unique(column, return_inverse=True)[1]
        return self.take(np.lexsort((-rank if reverse else rank, column != column)))

    def worst(self, count: int) -> "CaseTable":
        """The lowest relative scores, with failed cases first."""
        return self.take(np.lexsort((self.relative, self.ok))[:count])

    def seed_list(self) -> list[str]:
        """Lines of a seed list that plays these cases again."""
        cases = (self.run.plan[index] for index in self["index"])
        return [
            " ".join(map(str, [case.seed, *(case.fixed if any(case.fixed) else ())]))
            for case in cases
        ]


def against_words(problem: Problem, against: str) -> str:
    if against == "contest" and problem.reference:
        return problem.reference.words
    return "the best stored score on each case"


def merit(run: Run) -> Floats:
    """The scores, signed so that higher is better, and −∞ for a failed case."""
    score = run.cases["score"] if run.problem.maximize else -run.cases["score"]
    return np.where(run.cases["status"] == "AC", score, -np.inf)
