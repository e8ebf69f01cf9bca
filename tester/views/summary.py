"""One run in tables: the summary that ends `ahc022 run`, and the views of `ahc022 show`."""

import shlex
from collections import Counter
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from ahc022.solver.table import Table
from ahc022.tester.analysis.comparison import compare, share_cases
from ahc022.tester.analysis.groups import BAND, Group, buckets, groups
from ahc022.tester.analysis.library import Library
from ahc022.tester.analysis.sheet import Sheet
from ahc022.tester.analysis.totals import costs, totals
from ahc022.tester.plain import plain
from ahc022.tester.stats.paired import Interval, mean_interval
from ahc022.tester.store.run import Run
from ahc022.tester.views.cases import case_table
from ahc022.tester.views.table import Cell, Row, table
from ahc022.tester.views.text import Line, amount, counted, fixed, percent, prose, show

WORST = 5


def print_summary(results: Path, name: str) -> None:
    """What a user wants to know when a run ends, or is cut short."""
    library = Library(results)
    sheet = library.sheet(name)
    if not len(sheet):
        show(headline(sheet))
        return
    show(
        summary_table(sheet),
        worst_cases(sheet),
        headline(sheet) + _since_last(library, sheet),
    )


def summary_json(sheet: Sheet, by: str = BAND) -> dict[str, Any]:
    """The means of a run, overall and by group. Pass it through `show_json`."""
    return {
        "against": sheet.against,
        "summary": _means(sheet),
        "groups": [
            {"label": group.label}
            | _means(group.sheet)
            | {"shrunk": group.shrunk, "clean": group.clean, "clean_shrunk": group.clean_shrunk}
            for group in groups(sheet, by)
        ],
    }


def headline(sheet: Sheet) -> list[Line]:
    run = sheet.run
    statuses = Counter(sheet["status"].tolist())
    text = f"{run.name}: {counted(len(sheet), 'case')}"
    if len(run.cases) < run.info.planned:
        text += f" ({len(run.cases):,} of {run.info.planned:,} are finished)"
    if not len(sheet):
        return prose(text)
    text += "".join(f", {count:,} {status}" for status, count in sorted(statuses.items()))
    means, interval = totals(sheet), mean_interval(sheet.relative)
    text += f". Mean score {amount(means['score']).full}"
    text += "." if run.problem.maximize or not sheet.failed else " where accepted."
    spread = f" ± {half_width(interval)}" if np.isfinite(interval.low) else ""
    result = f"Relative score {fixed(interval.mean)}{spread} against {sheet.measure}"
    if sheet.against == "contest":
        result += f", and {fixed(means['best'])} against the best stored"
    return prose(text, "red" if sheet.failed else "") + prose(result + ".", "bold")


def about(run: Run) -> list[Line]:
    info = run.info
    facts = {
        "problem": "" if run.problem.builtin else run.problem.name,
        "started": local_time(run),
        "command": command_text(run),
        "params": params_text(info.params),
        "commit": info.commit,
        "comment": info.comment,
    }
    return [
        line for key, text in facts.items() if text for line in prose(f"{key:9}{text}", "", 9 * " ")
    ]


def summary_table(sheet: Sheet) -> list[Line]:
    """Scores, costs and time by band."""
    builtin = sheet.run.problem.builtin
    name, parts = _parts(sheet, BAND)
    rows = []
    for label, part in parts:
        means = totals(part)
        cells: list[Cell] = [label, amount(len(part)), amount(part.failed), amount(means["score"])]
        cells += [fixed(means["contest"])] * builtin + [fixed(means["best"])]
        if builtin:
            cost = costs(part)
            cells += [amount(np.round(cost[key])) for key in ("placement", "measurement")]
            cells += [fixed(cost["wrong"], 2), amount(np.round(cost["readings"]))]
        rows.append(Row([*cells, fixed(means["slowest"], 2) + " s"], style=_style(sheet, part)))
    titles = ["contest", "best", "placement", "measurement", "wrong", "readings"]
    return table(
        [name, "cases", "fail", "score", *(titles if builtin else ["best"]), "slowest"], rows
    )


def group_table(sheet: Sheet, by: str) -> list[Line]:
    """Raw means beside their James–Stein estimates."""

    def row(group: Group) -> Row:
        part, means = group.sheet, totals(group.sheet)
        return Row(
            [
                *(group.label, amount(len(part)), amount(part.failed), amount(means["score"])),
                *(fixed(group.relative.mean), half_width(group.relative), fixed(group.shrunk)),
                *(percent(group.clean), percent(group.clean_shrunk)),
                fixed(means["slowest"], 2) + " s",
            ],
            style=_style(sheet, part),
        )

    found = groups(sheet, by)
    whole = mean_interval(sheet.relative)
    found.append(Group("all", np.nan, sheet, whole, np.nan, float(sheet.clean.mean()), np.nan))
    header = ["cases", "fail", "score", "relative", "± 95%", "shrunk", "clean", "shrunk", "slowest"]
    clean = "no wrong answer" if sheet.run.problem.builtin else "accepted"
    legend = f"shrunk: the James-Stein estimate of the figure to its left. clean: {clean}."
    return table([buckets([sheet], by).name, *header], list(map(row, found))) + prose(legend, "dim")


def cost_table(sheet: Sheet, by: str) -> list[Line]:
    name, parts = _parts(sheet, by)
    rows = []
    for label, part in parts:
        cost = costs(part)
        cells: list[Cell] = [label]
        cells += [amount(np.round(cost[key])) for key in ("placement", "measurement")]
        cells += [percent(cost["placement_share"]), amount(np.round(cost["travel"]))]
        cells += [amount(np.round(cost["readings"])), fixed(cost["readings_per_wormhole"], 1)]
        cells += [fixed(cost["wrong"], 2), percent(cost["lost_to_wrong"], 1)]
        rows.append(Row(cells, style=_style(sheet, part)))
    header = [
        "placement",
        "measurement",
        "share",
        "travel",
        "readings",
        "per exit",
        "wrong",
        "lost",
    ]
    legend = (
        "Means of the accepted games. share: placement's part of the whole cost. travel: the part "
        "of measurement that is paid for distance. lost: the score that wrong answers took."
    )
    return table([name, *header], rows) + prose(legend, "dim")


def worst_cases(sheet: Sheet) -> list[Line]:
    if sheet.against == "best" and (sheet.relative == 1).all():
        return prose("No stored run does better on any of these cases.")
    title = [Line("Worst cases")] if len(sheet) > 1 else []
    return title + case_table(sheet.worst(WORST))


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
        where = " and ".join(f"{name}={plain(a)}-{plain(b)}" for name, (a, b) in ranges.items())
        if text := " ".join(f"{name}={value}" for name, value in values.items()):
            texts.append(f"{text} where {where}" if where else text)
    return "; ".join(texts)


def _since_last(library: Library, sheet: Sheet) -> list[Line]:
    if (run := library.before(sheet.run)) is None:
        return []
    if not share_cases(last := library.sheet(run.name), sheet):
        return []
    gap = compare(last, sheet).overall
    cases = counted(gap.difference.cases, "shared case")
    return prose(
        f"Against {run.name}: {gap.verdict}, {difference_text(gap.difference)} on {cases}."
    )


def _parts(sheet: Sheet, by: str) -> tuple[str, list[tuple[str, Sheet]]]:
    """The column's name, and the cases of each bucket and then of them all."""
    found = buckets([sheet], by)
    parts = list(zip(found.labels, map(sheet.take, found.members()), strict=True))
    return found.name, (parts if found.name else []) + [("all", sheet)]


def _style(whole: Sheet, part: Sheet) -> str:
    return "bold" if part is whole else ""


def _means(sheet: Sheet) -> dict[str, float]:
    interval = mean_interval(sheet.relative)
    extra = costs(sheet) if sheet.run.problem.builtin else {}
    return totals(sheet) | {"low": interval.low, "high": interval.high} | extra
