"""Say whether run B is really better than run A, and where.

The cases that both played are paired by content. The result is the mean difference B - A in
relative score, with a 95% interval. A failed case scores 0 and stays in the mean.

  ahc022 compare              the last two runs
  ahc022 compare A            A with the latest run
  ahc022 compare best latest
"""

import argparse
from typing import Any

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.apart import require_same_judging
from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.analysis.comparison import Comparison, Gap, compare
from ahc022.tester.analysis.filters import filtered
from ahc022.tester.analysis.groups import BAND, buckets
from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.commands.options.reading import add_index_options, add_where_option, index_from
from ahc022.tester.views.cases import label_table
from ahc022.tester.views.summary import command_text, decimals_for, difference_text, params_text
from ahc022.tester.views.table import Row, clipped, table
from ahc022.tester.views.text import WIDTH, Line, amount, counted, fixed, prose, show, show_json

STYLES = {"better": "green", "worse": "red"}
EXTREMES = 3


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("a", nargs="?", metavar="A", help="the baseline (default: the run before the latest)")
    add("b", nargs="?", metavar="B", default="latest", help="the challenger (default: latest)")
    add("--by", default=BAND, metavar="FEATURE", help="group by this feature, such as L or N")
    add_where_option(parser)
    add_index_options(parser)


def main(args: argparse.Namespace) -> int:
    a, b = _tables(index_from(args), args.a, args.b)
    b = filtered(b, args.where, not_outcome=True)
    by = args.by if args.by.strip().lower() == BAND else b.resolve(args.by, not_outcome=True)
    comparison = compare(a, b)
    gaps = comparison.gaps(by)
    if args.json:
        show_json(_document(comparison, gaps))
    else:
        name = buckets([comparison.b], by).name
        show(
            _introduction(a, b, comparison),
            _gap_table(name, gaps if name else [], comparison.overall),
            _extremes(comparison),
            _conclusion(comparison, name, gaps),
        )
    return 0


def _tables(run_index: RunIndex, a: str | None, b: str) -> tuple[CaseTable, CaseTable]:
    second = run_index.table(b)
    if a is not None:
        return run_index.table(a), second
    if (before := run_index.before(second.run)) is None:
        for other in reversed(run_index.runs):
            if other.problem.identity == second.run.problem.identity:
                require_same_judging(other, second.run)
        raise UserError(f"there is no earlier run to compare {second.run.name} with")
    return run_index.table(before.name), second


def _document(comparison: Comparison, gaps: list[Gap]) -> dict[str, Any]:
    def figures(gap: Gap) -> dict[str, Any]:
        mean, low, high, cases, _ = gap.difference
        bounds = {"difference": mean, "low": low, "high": high, "verdict": gap.verdict}
        return bounds | {"cases": cases, "relative_a": gap.a, "relative_b": gap.b}

    a, b = comparison.a, comparison.b
    return (
        {"a": a.run.name, "b": b.run.name, "against": b.against}
        | figures(comparison.overall)
        | {"failed_a": a.failed, "failed_b": b.failed, "more_cases": comparison.more_cases}
        | {"bands": [{"label": gap.label} | figures(gap) for gap in gaps]}
    )


def _introduction(a: CaseTable, b: CaseTable, comparison: Comparison) -> list[Line]:
    lines = []
    for letter, whole, shared in (("A", a, comparison.a), ("B", b, comparison.b)):
        run = whole.run
        told = command_text(run), params_text(run.info.params), run.info.comment
        facts = [clipped(text, 2 * WIDTH) for text in told]
        facts += [f"{shared.failed:,} failed"] if shared.failed else []
        if left := len(run.cases) - len(shared):
            facts.append(f"{counted(left, 'case')} left out")
        lines += prose(f"{letter}: {run.name} ({'; '.join(filter(None, facts))})", indent="   ")
    return lines + prose(f"Scores are relative to {comparison.b.against_words}.", "dim")


def _gap_table(name: str, gaps: list[Gap], overall: Gap) -> list[Line]:
    decimals = decimals_for(overall.difference)
    rows = [
        Row(
            [
                *(
                    gap.label,
                    amount(gap.difference.cases),
                    fixed(gap.a, decimals),
                    fixed(gap.b, decimals),
                ),
                *(fixed(x, decimals, "+") for x in gap.difference[:3]),
            ],
            gap.verdict,
            f"{STYLES.get(gap.verdict, '')} {'bold' if gap is overall else ''}".strip(),
        )
        for gap in [*gaps, overall]
    ]
    legend = f"The {len(gaps)} groups' intervals are widened to hold together 95% of the time."
    lines = table([name, "cases", "A", "B", "B - A", "low", "high"], rows)
    return lines + (prose(legend, "dim") if len(gaps) > 1 else [])


def _extremes(comparison: Comparison) -> list[Line]:
    """B's largest losses and gains."""
    change = comparison.after - comparison.before
    order = np.argsort(change, kind="stable")
    rows = [*order[change[order] < 0][:EXTREMES], *order[change[order] > 0][-EXTREMES:]]
    if not rows:
        return []
    columns = {
        "A": [fixed(comparison.before[row], 4) for row in rows],
        "B": [fixed(comparison.after[row], 4) for row in rows],
        "B - A": [fixed(change[row], 4, "+") for row in rows],
    }
    sides = ("A", comparison.a), ("B", comparison.b)
    notes = [
        ", ".join(
            f"{letter}: {games['status'][row]}" for letter, games in sides if not games.ok[row]
        )
        for row in rows
    ]
    wins, losses = int(np.sum(change > 0)), int(np.sum(change < 0))
    title = f"B wins {wins:,}, ties {len(change) - wins - losses:,} and loses {losses:,}."
    examples = [(comparison.b, row) for row in rows]
    return prose(f"{title} The largest changes:") + label_table(examples, columns, notes)


def _conclusion(comparison: Comparison, name: str, gaps: list[Gap]) -> list[Line]:
    overall = comparison.overall
    cases = counted(overall.difference.cases, "shared case")
    lines = prose(f"B - A = {difference_text(overall.difference)} on {cases}.")
    lines += prose(comparison.verdict, f"bold {STYLES.get(overall.verdict, '')}".strip())
    for verdict in STYLES:
        labels = [gap.label for gap in gaps if gap.verdict == verdict != overall.verdict]
        if labels:
            lines += prose(f"But B is clearly {verdict} at {name} {', '.join(labels)}.")
    return lines
