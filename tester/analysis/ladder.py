"""Ratings of one problem's runs and cases, and the feature value at which each run breaks."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.case_table import CaseTable, mean
from ahc022.tester.analysis.groups import main_feature
from ahc022.tester.analysis.run_index import ProblemRuns
from ahc022.tester.stats import Floats, Ints
from ahc022.tester.stats.bradley_terry import AVERAGE, ELO, MANY_RUNS, Ratings, rate
from ahc022.tester.stats.curves import FEWEST_OF_EACH, FEWEST_TRIALS, Curves, Quality, fit_curves

MOST_RUNS = 5000  # The ratings keep a table of all pairs of runs.
CASE_NOTES = {
    Quality.GOOD: "",
    Quality.RARE: f"fewer than {FEWEST_OF_EACH} runs solved it, or missed it",
    Quality.CUT: "a clean cut, so the discrimination may be higher",
    Quality.WEAK: "no clear link with the rating",
    Quality.OUTSIDE: "the 50% point lies beyond the rated runs",
    Quality.FEW: f"fewer than {FEWEST_TRIALS} runs played it",
    Quality.ALL: "every run solved it",
    Quality.NONE: "no run solved it",
    Quality.CONSTANT: "its runs all have one rating",
    Quality.BACKWARDS: "stronger runs are not clearly better at it",
}
NOTES = {
    Quality.GOOD: "",
    Quality.RARE: "{usually} clean",
    Quality.CUT: "a sharp cut, so the curve may be steeper",
    Quality.WEAK: "{usually} clean, no trend",
    Quality.OUTSIDE: "{usually} clean throughout",
    Quality.FEW: f"under {FEWEST_TRIALS} cases",
    Quality.ALL: "always clean",
    Quality.NONE: "never clean",
    Quality.CONSTANT: "cases all of one size",
}


class Ladder:
    """The ratings of runs and cases, in the order of `problem_runs.runs` and `.keys`.

    A run solves a case when its relative score reaches `threshold`. Unless one is given, that is
    the median of all the runs' positive ones, which separates the runs best.
    """

    def __init__(self, problem_runs: ProblemRuns, threshold: float | None = None) -> None:
        self.problem_runs = problem_runs
        # A run that played a case twice is not its own opponent: its first game counts.
        self.entries = np.unique(
            problem_runs.case * len(problem_runs.runs) + problem_runs.run, return_index=True
        )[1]
        self.run, self.case = problem_runs.run[self.entries], problem_runs.case[self.entries]
        relative = np.concatenate([games.relative for games in problem_runs.tables])
        self.relative: Floats = relative[self.entries]
        self.threshold = _typical(self.relative) if threshold is None else threshold
        self.players = np.bincount(self.case)
        self.solvers = np.bincount(self.case, self.relative >= self.threshold).astype(int)

    def at_level_of(self, games: CaseTable) -> "Ladder":
        """The same ratings, where to solve a case is to reach this run's own typical score.

        The best run reaches the typical score of all runs nearly always, which tells it nothing.
        """
        ladder = Ladder(self.problem_runs, _typical(games.relative))
        ladder.ratings = self.ratings
        return ladder

    @cached_property
    def ratings(self) -> Ratings:
        return rate(
            self.run, self.case, self.problem_runs.merit[self.entries], len(self.problem_runs.runs)
        )

    @cached_property
    def curves(self) -> Curves:
        """Each case's chance of being solved, with x = (rating − 1500) / ELO."""
        # Rounding makes equals of runs that differ only by the arithmetic's last digits. With many
        # runs it also pools those within a few points, which leaves fewer points to fit.
        step = 2**-5 if len(self.problem_runs.runs) > MANY_RUNS else 2**-20
        x = _log_odds(np.nan_to_num(self.ratings.rating, nan=AVERAGE))
        x = (np.round(x / step) * step)[self.run]
        solved = self.relative >= self.threshold
        return fit_curves(self.case, x, solved, len(self.players), must_rise=True)

    @property
    def difficulty(self) -> Floats:
        """The rating with a 50% chance to solve each case, or NaN."""
        return AVERAGE + ELO * self.curves.midpoint

    @property
    def discrimination(self) -> Floats:
        """How steeply that chance rises there; 1 is as steep as the chance to win a game."""
        return self.curves.slope

    def chance(self, rating: float) -> Floats:
        return self.curves.chance(_log_odds(np.array(rating)))

    def note(self, case: int) -> str:
        """Why a case's estimate is shaky or missing, or "" if it is sound."""
        return CASE_NOTES[Quality(self.curves.quality[case])]

    def example(self, case: int) -> tuple[CaseTable, int]:
        """The last run that played a case and its row there, for the seed and the features."""
        entry = self.entries[self._last[case]]
        run = self.problem_runs.run[entry]
        return self.problem_runs.tables[run], int(entry - self.problem_runs.starts[run])

    @cached_property
    def _last(self) -> Ints:
        return self.players.cumsum() - 1


def check_size(problem_runs: ProblemRuns) -> None:
    if len(problem_runs.runs) > MOST_RUNS:
        raise UserError(
            f"at most {MOST_RUNS:,} runs can be rated, and there are {len(problem_runs.runs):,}; "
            "`ahc022 remove` deletes some"
        )


def _typical(relative: Floats) -> float:
    """The median of the positive relative scores."""
    return float(np.median(relative[relative > 0])) if relative.any() else 1.0


def _log_odds(rating: Floats) -> Floats:
    return (rating - AVERAGE) / ELO


class Breaking(NamedTuple):
    """Each run's chance of a clean game, by the feature or, if `logarithmic`, by its log."""

    feature: str
    logarithmic: bool
    curves: Curves
    clean: Floats
    """The share of clean games."""
    points: Floats
    """The feature's value at a 50% chance; NaN unless the cases played show such a point."""

    def chance(self, run: int, values: ArrayLike) -> Floats:
        """The fitted curve at these values of the feature; NaN where there is none."""
        return self.curves.chance(np.log(values) if self.logarithmic else values, run)

    def note(self, run: int) -> str:
        usually = "mostly" if self.clean[run] >= 0.5 else "seldom"
        return NOTES[Quality(self.curves.quality[run])].format(usually=usually)


def breaking_points(tables: Sequence[CaseTable]) -> Breaking:
    feature = main_feature(tables) or ""
    values = np.concatenate([games.feature(feature) for games in tables])
    known = np.isfinite(values) if feature else np.ones(len(values), dtype=bool)
    run = np.repeat(np.arange(len(tables)), list(map(len, tables)))[known]
    clean = np.concatenate([games.clean for games in tables])[known]
    x = np.nan_to_num(values[known])
    logarithmic = bool(np.all(x > 0))
    curves = fit_curves(run, np.log(x) if logarithmic else x, clean, len(tables))
    points = np.where(np.isin(curves.quality, [Quality.GOOD, Quality.CUT]), curves.midpoint, np.nan)
    shares = np.array([mean(games.clean) for games in tables])
    return Breaking(feature, logarithmic, curves, shares, np.exp(points) if logarithmic else points)
