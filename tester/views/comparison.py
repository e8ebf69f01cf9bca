"""Two runs in tables and JSON: the views of `ahc022 compare`, and the line that ends a run."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from ahc022.tester.analysis.case_table import CaseTable, varying_features
from ahc022.tester.analysis.comparison import Comparison, Gap, compare
from ahc022.tester.analysis.groups import Buckets
from ahc022.tester.analysis.run_index import ProblemRuns
from ahc022.tester.core.numbers import json_number
from ahc022.tester.views.about import command_text, params_text
from ahc022.tester.views.cases import label_table
from ahc022.tester.views.data import data_changes
from ahc022.tester.views.table import Cell, Row, clipped, grid_table, table
from ahc022.tester.views.text import WIDTH, Figure, Line, amount, counted, prose
from ahc022.tester.views.values import (
    decimals_for,
    difference_text,
    failure_legend,
    measure_legend,
    signed_cell,
    value_cell,
)

STYLES = {"better": "green", "worse": "red"}
EXTREMES = 3
FILES_NAMED = 3


def comparison_json(comparison: Comparison, ways: Sequence[Buckets]) -> dict[str, Any]:
    a, b, relative = comparison.a, comparison.b, comparison.under("relative")

    def figures(gap: Gap, relative: Gap) -> dict[str, Any]:
        return (
            gap.difference.signed(b.sign).to_json()
            | {"verdict": gap.verdict, "cases": gap.difference.cases}
            | {"value_a": b.sign * gap.a, "value_b": b.sign * gap.b}
            | {"relative_a": relative.a, "relative_b": relative.b}
        )

    bands = [
        {"by": found.name or None, "label": pair[0].label} | figures(*pair)
        for found, *gaps in zip(ways, comparison.gaps(*ways), relative.gaps(*ways), strict=True)
        for pair in zip(*gaps, strict=True)
    ]
    return (
        {"a": a.run.name, "b": b.run.name, "measure": b.measure, "against": b.against}
        | figures(comparison.overall, relative.overall)
        | {"failed_a": a.failed, "failed_b": b.failed, "more_cases": comparison.more_cases}
        | {"same_solver": comparison.same_solver, "different_load": bool(comparison.load)}
        | {"total_disagrees": comparison.total_disagrees is not None}
        | {"bands": bands, "data": data_changes(comparison)}
    )


def introduction(comparison: Comparison) -> list[Line]:
    lines = []
    for letter, shared in (("A", comparison.a), ("B", comparison.b)):
        run = shared.run
        told = command_text(run), params_text(run.info.params), run.info.comment
        facts = [clipped(text, 2 * WIDTH) for text in told]
        facts += [f"{shared.failed:,} failed"] if shared.failed else []
        if left := len(run.cases) - len(shared):
            facts.append(f"{counted(left, 'case')} left out")
        lines += prose(f"{letter}: {run.name} ({'; '.join(filter(None, facts))})", indent="   ")
    legend = measure_legend(comparison.b)
    if comparison.b.measure == "total":
        legend += f" {failure_legend(comparison.a) or failure_legend(comparison.b)}"
    return lines + prose(legend, "dim")


def gap_table(comparison: Comparison, found: Buckets, gaps: list[Gap]) -> list[Line]:
    games, overall = comparison.b, comparison.overall
    decimals = decimals_for(overall.difference)
    widened = f"The {len(gaps)} groups' intervals are widened to hold together 95% of the time."
    if found.grid:
        figures = []
        for gap in gaps:
            full, short = signed_cell(games.sign * gap.difference.mean, decimals)
            mark = "*" if gap.difference.clear else " "
            figures.append(Figure(full + mark, short + mark))
        lines = grid_table(found.grid, figures, [gap.difference.cases for gap in gaps])
        return lines + prose(f"B - A (cases). *: a clear difference. {widened}", "dim")

    def row(gap: Gap) -> Row:
        cells: list[Cell] = [gap.label, amount(gap.difference.cases)]
        cells += [value_cell(games, x, max(decimals, 4)) for x in (gap.a, gap.b)]
        cells += [signed_cell(x, decimals) for x in gap.difference.signed(games.sign)[:3]]
        if comparison.same_solver:
            return Row(cells, style="bold" if gap is overall else "")
        style = f"{STYLES.get(gap.verdict, '')} {'bold' if gap is overall else ''}"
        return Row(cells, gap.verdict, style.strip())

    rows = list(map(row, [*gaps, overall] if found.name else [overall]))
    lines = table([found.name, "cases", "A", "B", "B - A", "low", "high"], rows)
    return lines + (prose(widened, "dim") if len(gaps) > 1 else [])


def extremes(comparison: Comparison) -> list[Line]:
    """B's largest losses and gains."""
    games, change = comparison.b, comparison.after - comparison.before
    order = np.argsort(change, kind="stable")
    rows = [*order[change[order] < 0][:EXTREMES], *order[change[order] > 0][-EXTREMES:]]
    if not rows:
        return []
    columns = {
        letter: [amount(side.score[row]) if side.ok[row] else side["status"][row] for row in rows]
        for letter, side in (("score A", comparison.a), ("score B", comparison.b))
    }
    decimals = decimals_for(comparison.overall.difference)
    heading = "B - A" if games.measure == "total" else f"B - A in {games.measure_words}"
    columns[heading] = [signed_cell(games.sign * change[row], decimals) for row in rows]
    wins, losses = int(np.sum(change > 0)), int(np.sum(change < 0))
    title = f"B wins {wins:,}, ties {len(change) - wins - losses:,} and loses {losses:,}."
    examples = [(games, row) for row in rows]
    return prose(f"{title} The largest changes:") + label_table(examples, columns, [""] * len(rows))


def conclusion(comparison: Comparison, ways: Sequence[Buckets]) -> list[Line]:
    overall = comparison.overall
    lines = prose(f"B - A = {_difference(comparison)}.")
    if comparison.same_solver:
        return lines + prose(comparison.sentence, "bold") + caveats(comparison)
    lines += prose(comparison.sentence, f"bold {STYLES.get(overall.verdict, '')}".strip())
    for (found, gaps), verdict in product(zip(ways, comparison.gaps(*ways), strict=True), STYLES):
        if labels := [gap.label for gap in gaps if gap.verdict == verdict != overall.verdict]:
            where = ("; " if found.grid else ", ").join(labels)
            lines += prose(f"But B is clearly {verdict} at {found.name} {where}.")
    return lines + caveats(comparison)


def split_json(comparison: Comparison) -> dict[str, Any] | None:
    if not (split := comparison.split):
        return None
    gain, low, high = split.gain[:3]
    return split._asdict() | {"gain": gain, "low": low, "high": high}


def split_advice(comparison: Comparison) -> list[Line]:
    games = comparison.b
    if not (names := varying_features([games])):
        return prose("No split is possible: no feature varies on these cases.", "bold")
    if not (split := comparison.split):
        text = f"No split helps: switching by {' or '.join(names)} does not clearly beat"
        return prose(f"{text} the better run alone.", "bold")
    decimals = max(3, decimals_for(split.gain) - 1)
    value, alone, if_known = (
        value_cell(games, games.sign * each, decimals).full
        for each in (split.value, split.value_alone, split.value_if_known)
    )
    return prose(
        f"Use {split.below} where {split.feature} <= {json_number(split.threshold)}, and "
        f"{split.above} elsewhere: {value}, against {alone} for {split.alone} alone "
        f"({if_known} if you always knew).",
        "bold green",
    ) + prose(
        f"The gain is {difference_text(split.gain)} in mean {games.measure_words}. It is "
        "cross-validated: each case was scored by a split that was chosen without it."
    )


def against_baseline(problem_runs: ProblemRuns, games: CaseTable) -> list[Line]:
    if (run := problem_runs.standings.baseline(games.run)) is None:
        return []
    comparison = compare(problem_runs.table(run), games)
    role = "pinned" if run is problem_runs.pinned else "the best other run"
    verdict = comparison.overall.verdict
    if comparison.same_solver:
        changed = not np.array_equal(comparison.before, comparison.after)
        verdict = f"the same version and values{', so only noise or load' if changed else ''}"
    text = f"Against {run.name} ({role}): {verdict}, {_difference(comparison)}."
    return prose(text, STYLES.get(verdict, "")) + caveats(comparison)


def caveats(comparison: Comparison) -> list[Line]:
    """What a reader of the verdict should also know."""
    lines, (a, b) = [], (comparison.a.run, comparison.b.run)
    if not np.array_equal(comparison.before, comparison.after) and (load := comparison.load):
        lines += prose(
            f"The runs had different load: {b.name} had {load} than {a.name}. For a solver that "
            f"stops by the clock, that makes a difference by itself. A race allows for it.",
            "yellow",
        )
    for games in (comparison.a, comparison.b):
        if games.pool.loose[games.pool.position[games.run]] and a.info.limits != b.info.limits:
            lines += prose(f"{games.run.name} had looser limits than the contest's.", "yellow")
    if comparison.same_solver:
        return lines
    if twins := comparison.twins:
        names = twins.files[:FILES_NAMED]
        if more := len(twins.files) - len(names):
            names.append(counted(more, "more file"))
        if twins.limits:
            names.append("their time or memory limit")
        lines += prose(
            f"The runs have the same version and values. They differ only in {', '.join(names)}. "
            "If that does not affect the solver, the difference is noise or load."
        )
    if total := comparison.total_disagrees:
        name, sign = comparison.b.run.name, comparison.b.under("total").sign
        side = "better" if total.difference.mean > 0 else "worse"
        opposite = total.difference.mean * comparison.overall.difference.mean <= 0
        lines += prose(
            f"The total score {'disagrees' if opposite else 'is clearer'}: by it, {name} "
            f"{'is' if total.difference.clear else 'looks'} {side}, "
            f"{difference_text(total.difference.signed(sign))} a case. "
            'If the contest adds up raw scores, set measure = "total" in the settings.',
            "yellow",
        )
    return lines


def _difference(comparison: Comparison) -> str:
    games, difference = comparison.b, comparison.overall.difference
    return (
        f"{difference_text(difference.signed(games.sign))} in mean {games.measure_words} "
        f"on {counted(difference.cases, 'shared case')}"
    )
