"""One run in tables: the summary that ends `ahc022 run`, and the views of `ahc022 show`."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ahc022.tester.analysis.case_table import CaseTable, costs, mean, mean_score, totals
from ahc022.tester.analysis.groups import BAND, Group, buckets, groups
from ahc022.tester.core.problem import Cost, Costs
from ahc022.tester.stats.paired import mean_interval
from ahc022.tester.views.cases import case_table
from ahc022.tester.views.comparison import against_baseline
from ahc022.tester.views.data import data_means
from ahc022.tester.views.table import Cell, Row, grid_table, table
from ahc022.tester.views.text import Line, amount, counted, fixed, percent, prose
from ahc022.tester.views.values import (
    HEADINGS,
    failure_legend,
    margin_cell,
    mean_cells,
    omits_failures,
    score_cell,
    value_cell,
)

WORST = 5


def run_summary(games: CaseTable, verdict: Sequence[Line] = ()) -> list[list[Line]]:
    """What a user wants to know when a run ends. A race's `verdict` replaces the comparison."""
    if not len(games):
        return [headline(games)]
    ending = [*headline(games), *(verdict or against_baseline(games.pool, games))]
    return [summary_table(games), worst_cases(games), ending]


def summary_json(games: CaseTable, ways: Sequence[str] = (BAND,)) -> dict[str, Any]:
    """The means of a run, overall and by group. Pass it through `show_json`."""
    names = {by: buckets([games], by).name for by in ways if len(games)}
    return {
        "measure": games.measure,
        "against": games.against,
        "summary": _means(games) | {"data": data_means(games)},
        "groups": [
            {"by": name or None, "label": group.label}
            | _means(group.games)
            | {"shrunk": relative.shrunk, "value_shrunk": games.sign * group.shrunk}
            | {"clean": group.clean, "clean_shrunk": group.clean_shrunk}
            for by, name in names.items()
            for group, relative in zip(
                groups(games, by), groups(games.under("relative"), by), strict=True
            )
        ],
    }


def headline(games: CaseTable) -> list[Line]:
    run = games.run
    statuses = Counter(games["status"].tolist())
    text = f"{run.name}: {counted(len(games), 'case')}"
    text += f" at time scale {run.info.time_scale:g}" * (run.info.time_scale != 1)
    if len(run.cases) < run.info.planned:
        text += f" ({len(run.cases):,} of {run.info.planned:,} are finished)"
    if not len(games):
        return prose(text)
    text += "".join(f", {count:,} {status}" for status, count in sorted(statuses.items())) + "."
    if games.measure != "total" and games.ok.any():
        text += f" Mean score {amount(mean_score(games)).full}"
        text += (
            " without the failed cases." if omits_failures(games) else f". {failure_legend(games)}"
        )
    return prose(text, "red" if games.failed else "") + prose(_result(games), "bold")


def summary_table(games: CaseTable) -> list[Line]:
    """Scores, costs and time by band."""
    problem = games.run.problem
    brief = [cost for cost in problem.costs.figures if cost.brief] if problem.costs else []
    name, parts = _parts(games, BAND)
    rows = []
    for label, part in parts:
        cells: list[Cell] = [label, amount(len(part)), amount(part.failed)]
        cells += [*mean_cells(part, totals(part)).values(), *_cost_cells(part, brief)]
        rows.append(Row([*cells, _slowest(part)], style=_style(games, part)))
    titles = [*mean_cells(games, totals(games)), *(cost.title for cost in brief)]
    lines = table([name, "cases", "fail", *titles, "slowest"], rows)
    return lines + (prose(failure_legend(games), "dim") if omits_failures(games) else [])


def group_table(games: CaseTable, by: str) -> list[Line]:
    """Raw means beside their James–Stein estimates, or a two-way table of the means."""
    found, parts = buckets([games], by), groups(games, by)
    if found.grid:
        means = [value_cell(games, group.value.mean) for group in parts]
        lines = grid_table(found.grid, means, [len(group.games) for group in parts])
        return lines + prose(f"Mean {games.measure_words} (cases).", "dim")
    with_clean = bool(np.any(games.clean != games.ok))

    def cells(group: Group) -> dict[str, Cell]:
        part = group.games
        row: dict[str, Cell] = {"cases": amount(len(part)), "fail": amount(part.failed)}
        row["score"] = score_cell(part)
        row[HEADINGS[games.measure]] = value_cell(games, group.value.mean)
        row |= {"± 95%": margin_cell(games, group.value), "shrunk": value_cell(games, group.shrunk)}
        if games.measure == "total":
            row["relative"] = fixed(mean(part.relative))
        if with_clean:
            row |= {"clean": percent(group.clean), " shrunk": percent(group.clean_shrunk)}
        return row | {"slowest": _slowest(part)}

    clean = float(games.clean.mean())
    whole = Group("all", np.nan, games, mean_interval(games.values), np.nan, clean, np.nan)
    rows = [
        Row([group.label, *cells(group).values()], style=_style(games, group.games))
        for group in [*(parts if found.name else []), whole]
    ]
    legend = "shrunk: the group's mean, corrected for luck (James-Stein)."
    if with_clean:
        legend += f" clean: {games.run.problem.clean_words}."
    if omits_failures(games):
        legend += f" {failure_legend(games)}"
    return table([found.name, *cells(whole)], rows) + prose(legend, "dim")


def cost_table(games: CaseTable, breakdown: Costs, by: str) -> list[Line]:
    name, parts = _parts(games, by)
    shown = [cost for cost in breakdown.figures if cost.title]
    rows = [
        Row([label, *_cost_cells(part, shown)], style=_style(games, part)) for label, part in parts
    ]
    return table([name, *(cost.title for cost in shown)], rows) + prose(breakdown.legend, "dim")


def worst_cases(games: CaseTable) -> list[Line]:
    if games.against == "best" and (games.relative == 1).all():
        return prose("No stored run does better on any of these cases.")
    title = [Line("Worst cases")] if len(games) > 1 else []
    return title + case_table(games.worst(WORST))


def _parts(games: CaseTable, by: str) -> tuple[str, list[tuple[str, CaseTable]]]:
    """The column's name, and the cases of each bucket and then of them all."""
    found = buckets([games], by)
    parts = list(zip(found.labels, map(games.take, found.members()), strict=True))
    return found.name, (parts if found.name else []) + [("all", games)]


def _cost_cells(games: CaseTable, shown: list[Cost]) -> list[Cell]:
    means, cells = costs(games), list[Cell]()
    for cost in shown:
        if cost.form == "amount":
            cells.append(amount(np.round(means[cost.name], cost.decimals)))
        else:
            written = fixed if cost.form == "fixed" else percent
            cells.append(written(means[cost.name], cost.decimals))
    return cells


def _style(whole: CaseTable, part: CaseTable) -> str:
    return "bold" if part is whole else ""


def _slowest(games: CaseTable) -> str:
    return f"{fixed(games['seconds'].max(), 2)} s"


def _result(games: CaseTable) -> str:
    """The run's figure under the measure."""
    interval = mean_interval(games.values)
    figure = value_cell(games, interval.mean).full
    if np.isfinite(interval.low):
        figure += f" ± {margin_cell(games, interval).full}"
    if games.measure == "total":
        total = value_cell(games, games.values.sum()).full
        return f"Total score {total}, or {figure} a case. {failure_legend(games)}"
    if games.measure == "rank":
        return f"Rank score {figure} among the stored runs."
    if games.measure == "log":
        return f"Mean log10 score {figure}."
    if games.against == "best" and len(games.pool.runs) == 1:
        return f"Relative score {fixed(interval.mean)}, as there is no other run to compare with."
    text = f"Relative score {figure} against {games.against_words}"
    if games.against == "contest":
        text += f", and {fixed(mean(games.versus_best))} against the best stored"
    return f"{text}."


def _means(games: CaseTable) -> dict[str, float]:
    relative, value = mean_interval(games.relative), mean_interval(games.values).signed(games.sign)
    ends = {"low": relative.low, "high": relative.high}
    return totals(games) | ends | {"value_low": value.low, "value_high": value.high} | costs(games)
