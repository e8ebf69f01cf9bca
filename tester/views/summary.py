"""One run in tables: the summary that ends `ahc022 run`, and the views of `ahc022 show`."""

import shlex
from collections import Counter
from datetime import datetime
from itertools import groupby
from typing import Any

import numpy as np

from ahc022.solver.table import Table
from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.analysis.comparison import compare, share_cases
from ahc022.tester.analysis.groups import BAND, Group, buckets, groups
from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.analysis.totals import costs, totals
from ahc022.tester.core.numbers import json_number
from ahc022.tester.core.problem import Cost, Costs
from ahc022.tester.stats.paired import Interval, mean_interval
from ahc022.tester.store.run import Run
from ahc022.tester.views.cases import case_table
from ahc022.tester.views.table import Cell, Row, table
from ahc022.tester.views.text import Line, amount, counted, fixed, percent, prose, show

WORST = 5


def print_summary(run_index: RunIndex, name: str, verdict: list[Line] | None = None) -> None:
    """What a user wants to know when a run ends. A race's `verdict` replaces the comparison."""
    games = run_index.table(name)
    if not len(games):
        show(headline(games))
        return
    show(
        summary_table(games),
        worst_cases(games),
        headline(games) + (verdict or _since_last(run_index, games)),
    )


def summary_json(games: CaseTable, by: str = BAND) -> dict[str, Any]:
    """The means of a run, overall and by group. Pass it through `show_json`."""
    return {
        "against": games.against,
        "summary": _means(games),
        "groups": [
            {"label": group.label}
            | _means(group.games)
            | {"shrunk": group.shrunk, "clean": group.clean, "clean_shrunk": group.clean_shrunk}
            for group in groups(games, by)
        ],
    }


def headline(games: CaseTable) -> list[Line]:
    run = games.run
    statuses = Counter(games["status"].tolist())
    text = f"{run.name}: {counted(len(games), 'case')}"
    if len(run.cases) < run.info.planned:
        text += f" ({len(run.cases):,} of {run.info.planned:,} are finished)"
    if not len(games):
        return prose(text)
    text += "".join(f", {count:,} {status}" for status, count in sorted(statuses.items()))
    means, interval = totals(games), mean_interval(games.relative)
    text += f". Mean score {amount(means['score']).full}"
    text += "." if run.problem.maximize or not games.failed else " where accepted."
    spread = f" ± {half_width(interval)}" if np.isfinite(interval.low) else ""
    result = f"Relative score {fixed(interval.mean)}{spread} against {games.against_words}"
    if games.against == "contest":
        result += f", and {fixed(means['best'])} against the best stored"
    return prose(text, "red" if games.failed else "") + prose(result + ".", "bold")


def about(run: Run) -> list[Line]:
    info = run.info
    facts = {
        "problem": run.problem.name,
        "started": local_time(run),
        "command": command_text(run),
        "params": params_text(info.params),
        "commit": info.commit,
        "comment": info.comment,
    }
    return [
        line for key, text in facts.items() if text for line in prose(f"{key:9}{text}", "", 9 * " ")
    ]


def summary_table(games: CaseTable) -> list[Line]:
    """Scores, costs and time by band."""
    problem = games.run.problem
    against = ["contest", "best"] if problem.reference else ["best"]
    brief = [cost for cost in problem.costs.figures if cost.brief] if problem.costs else []
    name, parts = _parts(games, BAND)
    rows = []
    for label, part in parts:
        means = totals(part)
        cells: list[Cell] = [label, amount(len(part)), amount(part.failed), amount(means["score"])]
        cells += [fixed(means[key]) for key in against]
        cells += _cost_cells(part, brief)
        rows.append(Row([*cells, fixed(means["slowest"], 2) + " s"], style=_style(games, part)))
    titles = [*against, *(cost.title for cost in brief)]
    return table([name, "cases", "fail", "score", *titles, "slowest"], rows)


def group_table(games: CaseTable, by: str) -> list[Line]:
    """Raw means beside their James–Stein estimates."""

    def row(group: Group) -> Row:
        part, means = group.games, totals(group.games)
        return Row(
            [
                *(group.label, amount(len(part)), amount(part.failed), amount(means["score"])),
                *(fixed(group.relative.mean), half_width(group.relative), fixed(group.shrunk)),
                *(percent(group.clean), percent(group.clean_shrunk)),
                fixed(means["slowest"], 2) + " s",
            ],
            style=_style(games, part),
        )

    found = groups(games, by)
    whole = mean_interval(games.relative)
    found.append(Group("all", np.nan, games, whole, np.nan, float(games.clean.mean()), np.nan))
    header = ["cases", "fail", "score", "relative", "± 95%", "shrunk", "clean", "shrunk", "slowest"]
    clean = games.run.problem.clean_words
    legend = f"shrunk: the James-Stein estimate of the figure to its left. clean: {clean}."
    return table([buckets([games], by).name, *header], list(map(row, found))) + prose(legend, "dim")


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


def half_width(interval: Interval) -> str:
    return fixed((interval.high - interval.low) / 2)


def decimals_for(difference: Interval) -> int:
    """Four, or more in a contest where runs differ only in the later digits."""
    sizes = [abs(x) for x in difference[:3] if 0 < abs(x) < np.inf]
    return int(np.clip(1 - np.floor(np.log10(max(sizes, default=1))), 4, 12))


def difference_text(difference: Interval) -> str:
    mean, low, high = (fixed(x, decimals_for(difference), "+") for x in difference[:3])
    return f"{mean} (95% interval {low} to {high})" if np.isfinite(difference.low) else mean


def local_time(run: Run) -> str:
    return datetime.fromisoformat(run.info.started).astimezone().strftime("%Y-%m-%d %H:%M:%S")


def command_text(run: Run) -> str:
    return shlex.join(run.info.command) or "the built-in solver"


def params_text(params: Table) -> str:
    """Without the values that the next rule overrides."""
    texts = []
    for ranges, rules in groupby(params, lambda rule: rule.ranges):
        values = {name: value for rule in rules for name, value in rule.values.items()}
        where = " and ".join(
            f"{name}={json_number(a)}-{json_number(b)}" for name, (a, b) in ranges.items()
        )
        if text := " ".join(f"{name}={value}" for name, value in values.items()):
            texts.append(f"{text} where {where}" if where else text)
    return "; ".join(texts)


def _since_last(run_index: RunIndex, games: CaseTable) -> list[Line]:
    if (run := run_index.before(games.run)) is None:
        return []
    if not share_cases(last := run_index.table(run.name), games):
        return []
    gap = compare(last, games).overall
    cases = counted(gap.difference.cases, "shared case")
    return prose(
        f"Against {run.name}: {gap.verdict}, {difference_text(gap.difference)} on {cases}."
    )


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
            cells.append(
                (fixed if cost.form == "fixed" else percent)(means[cost.name], cost.decimals)
            )
    return cells


def _style(whole: CaseTable, part: CaseTable) -> str:
    return "bold" if part is whole else ""


def _means(games: CaseTable) -> dict[str, float]:
    interval = mean_interval(games.relative)
    return totals(games) | {"low": interval.low, "high": interval.high} | costs(games)
