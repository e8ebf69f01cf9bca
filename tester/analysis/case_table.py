"""A run's cases as named columns, with their values under the contest's measure."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Literal

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.tester.core.conditions import Column, computed, parse_conditions
from ahc022.tester.core.numbers import LARGEST_EXACT, json_number
from ahc022.tester.core.problem import Measure, Problem
from ahc022.tester.stats import Bools, Floats, Ints
from ahc022.tester.stats.measures import WORDS, Scale
from ahc022.tester.store.run import Run

if TYPE_CHECKING:
    from ahc022.tester.analysis.run_index import ProblemRuns

Against = Literal["contest", "best"]
INDEX = "index"  # a column that is never shown: the place in the run's plan


@dataclass(frozen=True, eq=False)
class CaseTable:
    """The games at `rows` of a run. `games[name]` is a column of the store.

    pool: the runs among which they are measured. against: what `relative` divides by.
    measure_is_chosen: the user has said which measure the contest uses.
    """

    run: Run
    rows: Ints
    pool: "ProblemRuns"
    against: Against
    measure: Measure
    measure_is_chosen: bool

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str) -> Column:
        return self.run.cases[name][self.rows]

    def feature(self, name: str) -> Floats:
        """A feature's values. They are all NaN if the run has no such feature."""
        return self[name] if name in self.run.problem.features else np.full(len(self), np.nan)

    def take(self, which: Ints | Bools | list[int]) -> "CaseTable":
        return replace(self, rows=self.rows[which])

    def under(self, measure: Measure) -> "CaseTable":
        return replace(self, measure=measure)

    def has_cases_of(self, other: "CaseTable") -> bool:
        """Whether the two tables hold exactly the same cases."""
        return np.array_equal(np.sort(self["key"]), np.sort(other["key"]))

    def at_seed(self, seed: int) -> "CaseTable":
        """The games with this seed. There are several if it had different features fixed."""
        self.run.row_of(seed)  # It says if there is none.
        return self.take(self["seed"] == seed)

    @cached_property
    def entries(self) -> Ints:
        """The games' places in the pool."""
        return np.add(self.pool.span(self.run).start, self.rows)

    @property
    def score(self) -> Floats:
        """Each game's score, or NaN if it failed."""
        return self.pool.score[self.entries]

    @property
    def best(self) -> Floats:
        """The best stored score on each case."""
        return self.pool.best_scores[self.pool.case[self.entries]]

    @cached_property
    def ok(self) -> Bools:
        return ~np.isnan(self.score)

    @property
    def failed(self) -> int:
        return int(np.sum(~self.ok))

    @property
    def clean(self) -> Bools:
        """Which games were accepted, with no wrong answer if the problem has those."""
        return self.run.problem.clean(self.__getitem__)

    @cached_property
    def versus_best(self) -> Floats:
        return self.pool.values("relative", [self.run])[0][self.rows]

    @cached_property
    def versus_contest(self) -> Floats:
        """Each score relative to the problem's reference, or NaN if it has none."""
        problem = self.run.problem
        if not problem.reference:
            return np.full(len(self), np.nan)
        scale = Scale("relative", problem.maximize, problem.reference.scores(self.__getitem__))
        return scale.values(self.score, np.arange(len(self)))

    @property
    def relative(self) -> Floats:
        return self.versus_contest if self.against == "contest" else self.versus_best

    @cached_property
    def values(self) -> Floats:
        """Each game's value under the measure. Higher is better, and a failure is the lowest."""
        return self.values_beside(self)[0]

    def values_beside(self, other: "CaseTable") -> tuple[Floats, Floats]:
        """Its values and the other's, on one scale. Both must have the same pool."""
        if self.measure == "relative":
            return self.relative, other.relative
        ours, theirs = self.pool.values(self.measure, [self.run, other.run])
        return ours[self.rows], theirs[other.rows]

    @property
    def sign(self) -> int:
        """Multiply `values` by this to show them: -1 if people expect lower to be better."""
        return Scale(self.measure, self.run.problem.maximize).sign

    @property
    def measure_words(self) -> str:
        """What a value is called, such as "rank score"."""
        return WORDS[self.measure]

    @property
    def against_words(self) -> str:
        """What the relative score divides by, in words."""
        return against_words(self.run.problem, self.against)

    @property
    def stored_names(self) -> list[str]:
        return self.run.problem.columns

    @property
    def shown_features(self) -> list[str]:
        """Tables leave out a feature that is the same on every stored case."""
        features, pool = self.run.problem.features, self.pool
        return [name for name in features if name in pool.varying or len(pool.keys) < 2]

    @property
    def data_names(self) -> dict[str, str]:
        """The columns of `[DATA]` values. One whose name is taken goes by `data.NAME`."""
        taken = {*self.stored_names, INDEX, "relative", "contest", "best", "band", "message"}
        return {f"data.{name}" if name in taken else name: name for name in self.run.data}

    def resolve(self, name: str, not_outcome: bool = False) -> str:
        """The column that a user means by `name`, in whatever case they typed it."""
        names = [*self.stored_names, "relative"]
        if name == INDEX:
            return name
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

    def column(self, name: str, not_outcome: bool = False) -> Column:
        """Any column: numbers with NaN where one is missing, or else text.

        A failed game has no score, unless 0 is the worst that there is.
        """
        name = self.resolve(name, not_outcome)
        if name == "score" and not self.pool.zero_is_worst:
            return self.score
        if name in (*self.stored_names, INDEX):
            return self[name]
        if name == "relative":
            return self.relative
        values = self.run.data[self.data_names[name]]
        if all(isinstance(x, int) for x in values):
            for kind in (np.int64, np.uint64):  # a float cannot tell large integers apart
                with suppress(OverflowError):
                    return np.array(values, kind)[self.rows]
        try:  # "nan" and "inf" are stored as text
            return np.array([np.nan if x is None else float(x) for x in values])[self.rows]
        except ValueError:
            texts = ["" if value is None else str(json_number(value)) for value in values]
            return np.array(texts, dtype=object)[self.rows]

    def large_integers(self, name: str) -> dict[int, int]:
        """The values of a `[DATA]` column that a float would round, by their rows."""
        stored = self.run.data[self.data_names[name]]
        values = enumerate(stored[row] for row in self.rows.tolist())
        return {k: x for k, x in values if isinstance(x, int) and abs(x) > LARGEST_EXACT}

    def computed(self, subject: str, not_outcome: bool = False) -> Column:
        """A column, or a formula of columns such as `Q / N`."""
        return computed(subject, lambda name: self.column(name, not_outcome))

    def sorted_by(self, name: str, reverse: bool = False) -> "CaseTable":
        """The games in the order of a column. Missing values always come last."""
        column = self.computed(name)
        rank = np.unique(column, return_inverse=True)[1]
        return self.take(np.lexsort((-rank if reverse else rank, column != column)))

    def worst(self, count: int) -> "CaseTable":
        """The games with the lowest relative scores, failed ones first."""
        return self.take(np.lexsort((self.relative, self.ok))[:count])

    def address(self, row: int) -> list[str]:
        """The options by which `show` and `vis` choose this game alone."""
        game = self.run.cases[self.rows[row]]
        words = ["--seed", str(game["seed"])]
        same = self.run.cases[self.run.cases["seed"] == game["seed"]]
        if len(same) == 1:
            return words
        features = self.run.problem.input_features
        telling = (name for name in features if np.sum(same[name] == game[name]) == 1)
        name = next(telling, INDEX)
        return [*words, "--where", f"{name}={json_number(game[name])}"]

    def seed_list(self) -> list[str]:
        """Lines of a seed list that plays these cases again."""
        cases = (self.run.plan[index] for index in self["index"])
        lines = ([case.seed, *case.fixed] if any(case.fixed) else [case.seed] for case in cases)
        return [" ".join(map(str, line)) for line in lines]


def varying_features(tables: Sequence[CaseTable]) -> list[str]:
    def varies(name: str) -> bool:
        low, high = np.inf, -np.inf
        for values in (games.feature(name) for games in tables):
            low, high = np.fmin.reduce(values, initial=low), np.fmax.reduce(values, initial=high)
            if low < high:
                return True
        return False

    return list(filter(varies, tables[-1].run.problem.features))


def against_words(problem: Problem, against: str) -> str:
    if against == "contest" and problem.reference:
        return problem.reference.words
    return "the best stored score on each case"


def filtered(
    games: CaseTable, conditions: Iterable[str], not_outcome: bool = False, or_none: bool = False
) -> CaseTable:
    """The games that meet the conditions. If none does, that is an error unless `or_none`."""
    for condition in parse_conditions(conditions):
        games = games.take(condition.holds(partial(games.column, not_outcome=not_outcome)))
        if not (len(games) or or_none):
            raise UserError(f"no case of run {games.run.name} is left after {condition}")
    return games


def totals(games: CaseTable) -> dict[str, float]:
    """A table's counts and means. `value` is under the measure, with its usual sign.

    A failed game counts 0 in a relative score, and has no costs or other metrics to count.
    """
    return {
        "count": len(games),
        "failed": games.failed,
        "value": games.sign * mean(games.values),
        "relative": mean(games.relative),
        "contest": mean(games.versus_contest),
        "best": mean(games.versus_best),
        "score": mean_score(games),
        "slowest": games["seconds"].max(initial=0),
    }


def mean_score(games: CaseTable) -> float:
    """The mean raw score. A failure counts as in a total, but is left out when minimising."""
    return mean(games.under("total").values if games.run.problem.maximize else games.score)


def costs(games: CaseTable) -> dict[str, float]:
    """The problem's cost figures, as means of the accepted games."""
    figures = games.run.problem.costs.figures if games.run.problem.costs else ()
    return {cost.name: mean(cost.values(games.__getitem__)[games.ok]) for cost in figures}


def mean(values: Column) -> float:
    """The mean of the values that are not NaN, or NaN if there are none."""
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else math.nan
