"""Many runs in tables and JSON: the views of `ahc022 list`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ahc022.tester.analysis.case_table import CaseTable, against_words, mean, totals
from ahc022.tester.analysis.groups import buckets
from ahc022.tester.analysis.run_index import ProblemRuns
from ahc022.tester.analysis.seed_table import SeedTable
from ahc022.tester.stats import Floats
from ahc022.tester.views.about import params_text
from ahc022.tester.views.cases import label, label_table
from ahc022.tester.views.table import Cell, Row, table
from ahc022.tester.views.text import MISSING, Figure, Line, amount, prose
from ahc022.tester.views.values import (
    DECIMALS,
    failure_legend,
    mean_cells,
    measure_legend,
    value_cell,
)

MOST_DECIMALS = 6


class Scoreboard:
    """The bands are cut from the games of all the runs, whichever are shown."""

    def __init__(self, problem_runs: ProblemRuns, by: str) -> None:
        self.problem_runs = problem_runs
        self.bands = buckets(problem_runs.tables, by, few=True)

    def json(self, games: CaseTable) -> dict[str, Any]:
        run, info = games.run, games.run.info
        return (
            {"name": run.name, "problem": run.problem.name, "started": info.started}
            | {"command": info.command, "params": params_text(info.params), "commit": info.commit}
            | {"comment": info.comment, "planned": info.planned, "against": games.against}
            | {"measure": games.measure}
            | totals(games)
            | dict(zip(("best_count", "only_best_count"), self.counts(games), strict=True))
            | {"bands": self.by_band(games, games.relative)}
            | {"band_values": self.by_band(games, games.sign * games.values)}
            | {"marks": self.marks(games)}
        )

    def lines(self, shown: Sequence[CaseTable]) -> list[Line]:
        problem, decimals, rows = self.problem_runs.problem, leaders_decimals(shown), []
        for games in shown:
            info, marks, means = games.run.info, self.marks(games), mean_cells(games, decimals)
            if problem.reference and games.measure != "total":
                del means["score"]
            planned = f"/{info.planned:,}" if len(games) < info.planned else ""
            cells: list[Cell] = [games.run.name, f"{len(games):,}{planned}", amount(games.failed)]
            cells += [*means.values(), *map(amount, self.counts(games))]
            for value in self.by_band(games, games.values).values():
                cells.append(value_cell(games, value).short)
            if not self.problem_runs.large_enough[self.problem_runs.position[games.run]]:
                marks.append("few cases")
            note = f"({', '.join(marks)}) " if marks else ""
            note += info.comment or params_text(info.params)
            rows.append(Row(cells, note.strip(), "green" if "best" in marks else ""))
        labels = self.bands.labels if self.bands.name else []
        bands = [f"{self.bands.name} {label}" for label in labels[:1]] + labels[1:]
        header = ["run", "cases", "fail", *means, "bests", "only"]
        lines = table([*header, *bands], rows)
        if bands and Line("") in lines:
            split = len(header)
            lines = table(header, [row._replace(cells=row.cells[:split]) for row in rows])
            by_band = [Row([row.cells[0], *row.cells[split:]], "", row.style) for row in rows]
            lines += [Line(""), *table(["run", *bands], by_band)]
        return prose(f"Problem {problem.name}") + lines + prose(self._legend(shown), "dim")

    def _legend(self, shown: Sequence[CaseTable]) -> str:
        problem = self.problem_runs.problem
        parts = [measure_legend(shown[0]), next(filter(None, map(failure_legend, shown)), "")]
        if problem.reference:
            for column in ("contest", "best"):
                if (shown[0].measure, shown[0].against) == ("relative", column):
                    parts[0] = f"Measure ({column}): relative to {against_words(problem, column)}."
                else:
                    parts.append(f"{column}: relative to {against_words(problem, column)}.")
        parts.append("bests: cases on which no run is better. only: on which no run is as good.")
        if self.bands.name:
            parts.append(f"The last columns give the measure by {self.bands.name}.")
        return " ".join(filter(None, parts))

    def by_band(self, games: CaseTable, values: Floats) -> dict[str, float]:
        if not self.bands.name:
            return {}
        band, labels = self.bands.bucket[games.entries], self.bands.labels
        sums, sizes = np.bincount(band, values, len(labels)), np.bincount(band, None, len(labels))
        means = np.where(sizes, sums / np.maximum(sizes, 1), np.nan)
        return dict(zip(labels, means.tolist(), strict=True))

    def counts(self, games: CaseTable) -> list[int]:
        position = self.problem_runs.position[games.run]
        return [int(counts[position]) for counts in self.problem_runs.best_counts]

    def marks(self, games: CaseTable) -> list[str]:
        runs = self.problem_runs
        holders = {"best": runs.best, "pinned": runs.pinned, "latest": runs.runs[-1]}
        return [mark for mark, holder in holders.items() if holder is games.run]


def ranked(problem_runs: ProblemRuns, tables: Sequence[CaseTable]) -> list[CaseTable]:
    """Best first, and those with too few cases to tell after the rest."""

    def place(games: CaseTable) -> tuple[bool, float]:
        small = not problem_runs.large_enough[problem_runs.position[games.run]]
        return small, -games.values.mean() if len(games) else np.inf

    return sorted(tables, key=place)


def seed_lines(found: SeedTable) -> list[Line]:
    def cell(case: int, k: int) -> Cell:
        if (row := found.row[case, k]) < 0:
            return f"{MISSING} "
        if np.isnan(found.score[case, k]):
            return f"{statuses[k][row]} "
        full, short = amount(found.score[case, k])
        mark = "*" if found.is_best[case, k] else " "
        return Figure(full + mark, short + mark)

    statuses, cases = [games["status"] for games in found.tables], range(len(found.best))
    # A space after each name sets it over the digits, and apart from any feature's name.
    columns = {
        f"{games.run.name} ": [cell(case, k) for case in cases]
        for k, games in enumerate(found.tables)
    }
    if np.any(~found.is_best.any(axis=1) & ~np.isnan(found.best)):
        columns["best stored"] = list(map(amount, found.best))
    lines = label_table(list(map(found.example, cases)), columns, [""] * len(cases))
    return lines + prose("*: the best stored score on the case.", "dim")


def seed_json(found: SeedTable) -> list[dict[str, Any]]:
    names = [games.run.name for games in found.tables]
    return [
        label(*found.example(case))
        | {"scores": {names[k]: found.score[case, k] for k in np.flatnonzero(rows >= 0)}}
        | {"best": found.best[case]}
        | {"best_runs": [names[k] for k in np.flatnonzero(found.is_best[case])]}
        for case, rows in enumerate(found.row)
    ]


def leaders_decimals(shown: Sequence[CaseTable]) -> int:
    """Enough to tell the two leading runs apart."""
    leading = np.unique([mean(games.values) for games in shown if len(games)])[-2:]
    if len(leading) < 2:
        return DECIMALS
    return int(np.clip(np.ceil(-np.log10(leading[1] - leading[0])), DECIMALS, MOST_DECIMALS))
