"""Many runs in tables and JSON: the views of `ahc022 list`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ahc022.tester.analysis.case_table import (
    Against,
    CaseTable,
    against_words,
    mean,
    mean_score,
    totals,
)
from ahc022.tester.analysis.groups import BAND, buckets
from ahc022.tester.analysis.run_index import ProblemRuns
from ahc022.tester.analysis.seed_table import SeedTable
from ahc022.tester.core.problem import Measure
from ahc022.tester.views.about import params_text, run_note
from ahc022.tester.views.cases import label, label_table
from ahc022.tester.views.table import Cell, Row, table
from ahc022.tester.views.text import MISSING, Figure, Line, amount, prose
from ahc022.tester.views.values import (
    DECIMALS,
    decimals_for,
    failure_legend,
    mean_cells,
    measure_legend,
    signed_cell,
    value_cell,
)

MOST_DECIMALS = 6


class Scoreboard:
    """The standings, with means by band. The bands are cut from the games of all the runs.

    ways: the bands of each column in `by`. bands: those of the first.
    """

    def __init__(self, problem_runs: ProblemRuns, *by: str) -> None:
        self.problem_runs, self.standings = problem_runs, problem_runs.standings
        ways = [buckets(problem_runs.tables, each, few=True) for each in by or [BAND]]
        self.bands, self.ways = ways[0], {found.name: found for found in ways if found.name}

    def json(self, games: CaseTable) -> dict[str, Any]:
        run, info = games.run, games.run.info
        gap = self.standings.difference(run).signed(games.sign)
        return (
            {"name": run.name, "problem": run.problem.name, "started": info.started}
            | {"command": info.command, "params": params_text(info.params), "commit": info.commit}
            | {"comment": info.comment, "planned": info.planned, "against": games.against}
            | {"measure": games.measure, "rank": self.standings.ranks.get(run)}
            | totals(games)
            | self.means(games)
            | gap.to_json()
            | {"shared": gap.cases, "verdict": run.verdict or None, "time_scale": info.time_scale}
            | dict(zip(("best_count", "only_best_count"), self.counts(games), strict=True))
            | {"by": list(self.ways), "bands": self.by_band(games.under("relative"))}
            | {"band_values": {k: games.sign * v for k, v in self.by_band(games).items()}}
            | {"marks": self.standings.marks(run)}
        )

    def lines(self, shown: Sequence[CaseTable]) -> list[Line]:
        """A line for each run. What does not fit on it goes into a second table."""
        rows, decimals, longest_marks = [], self.decimals(shown), 0
        for games in shown:
            run, means = games.run, self.cells(games, decimals)
            planned = f"/{run.info.planned:,}" if len(games) < run.info.planned else ""
            cells: list[Cell] = [run.name, f"{len(games):,}{planned}", amount(games.failed)]
            cells += [*means.values(), *map(amount, self.counts(games))]
            cells += [value_cell(games, value).short for value in self.by_band(games).values()]
            marks = self.standings.marks(run)
            marked = f"({', '.join(marks)}) " if marks else ""
            longest_marks = max(longest_marks, len(marked))
            style = "green" if "best" in marks else ""
            rows.append(Row(cells, (marked + run_note(run)).strip(), style))
        first, second = ["run", "cases", "fail", *means], ["bests", "only"]
        for name, found in self.ways.items():
            second += [label if k else f"{name} {label}" for k, label in enumerate(found.labels)]
        lines, legend = table(first + second, rows), self.legend(shown)
        if len(lines) > 1 + len(rows):
            starts = [row._replace(cells=row.cells[: len(first)]) for row in rows]
            ends = [Row([row.cells[0], *row.cells[len(first) :]], "", row.style) for row in rows]
            lines = table(first, starts, note_room=longest_marks + len("  ..."))
            if any(line.text.endswith("...") for line in lines):
                legend += " `ahc022 show RUN` prints the whole of a note that ends in dots."
            lines += [Line(""), *table(["run", *second], ends)]
        return prose(f"Problem {self.problem_runs.title}") + lines + prose(legend, "dim")

    def means(self, games: CaseTable) -> dict[str, float]:
        """A run's means, named as in `totals`, and corrected for cases that it has not played."""

        def shown(measure: Measure, against: Against = games.against) -> float:
            return float(self.standings.means(replace(games, measure=measure, against=against))[0])

        found = {"value": games.sign * shown(games.measure), "best": shown("relative", "best")}
        found |= {"score": mean_score(games), "contest": mean(games.versus_contest)}
        leader = self.problem_runs.table(self.standings.leader)
        if self.standings.difference(games.run).cases and not games.has_cases_of(leader):
            found["score"] = games.under("total").sign * shown("total")
            found["contest"] = shown("relative", "contest")
        return found | {"relative": found[games.against]}

    def by_band(self, games: CaseTable) -> dict[str, float]:
        """A run's mean in each band. With several `ways`, a label starts with its column's name."""
        leader, means = self.problem_runs.span(self.standings.leader), dict[str, float]()
        for name, found in self.ways.items():
            labels = [f"{name} {label}" if len(self.ways) > 1 else label for label in found.labels]
            values = self.standings.means(games, found.bucket[leader], len(labels))
            means |= zip(labels, values.tolist(), strict=True)
        return means

    def cells(self, games: CaseTable, decimals: int) -> dict[str, Cell]:
        """The means, and the difference from the leader with its interval, by their headings."""
        cells = mean_cells(games, self.means(games), decimals)
        if games.run.problem.reference and games.measure != "total":
            del cells["score"]
        return cells | dict(zip(("vs best", "± 95%"), self.difference_cells(games), strict=True))

    def difference_cells(self, games: CaseTable) -> tuple[Figure, Figure]:
        """Its difference from the leader, and half the width of that interval."""
        gap = self.standings.difference(games.run).signed(games.sign)
        if games.run is self.standings.leader or not gap.cases:
            return Figure("", ""), Figure("", "")
        half = signed_cell((gap.high - gap.low) / 2, places := decimals_for(gap))
        return signed_cell(gap.mean, places), Figure(*(text.lstrip("+") for text in half))

    def difference_legend(self, shown: Sequence[CaseTable]) -> str:
        leader = self.standings.leader.name
        words = f"Vs best is the difference from {leader}, on the cases that both played."
        partial = any("partial" in self.standings.marks(games.run) for games in shown)
        return words + f" A partial run's mean is that of {leader}, plus the difference." * partial

    def legend(self, shown: Sequence[CaseTable]) -> str:
        problem = self.problem_runs.problem
        parts = [measure_legend(shown[0]), next(filter(None, map(failure_legend, shown)), "")]
        if problem.reference:
            for column in ("contest", "best"):
                if (shown[0].measure, shown[0].against) == ("relative", column):
                    parts[0] = f"Measure ({column}): relative to {against_words(problem, column)}."
                else:
                    parts.append(f"{column}: relative to {against_words(problem, column)}.")
        parts.append(self.difference_legend(shown))
        parts.append("bests: cases where no run is better. only: cases where it alone is best.")
        if self.ways:
            parts.append(f"The last columns give the measure by {' and by '.join(self.ways)}.")
        return " ".join(filter(None, parts))

    def counts(self, games: CaseTable) -> list[int]:
        position = self.problem_runs.position[games.run]
        return [int(counts[position]) for counts in self.problem_runs.best_counts]

    def decimals(self, shown: Sequence[CaseTable]) -> int:
        """How many decimals it takes to tell the leader from the nearest run."""
        gaps = [abs(self.standings.difference(games.run).mean) for games in shown]
        nearest = min((gap for gap in gaps if gap > 0), default=1)
        return int(np.clip(np.ceil(-np.log10(nearest)), DECIMALS, MOST_DECIMALS))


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
