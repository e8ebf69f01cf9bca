"""The large figures at the top of a view."""

from collections import Counter

from ahc022.tester.analysis.case_table import CaseTable, mean
from ahc022.tester.analysis.comparison import compare, share_cases
from ahc022.tester.stats.paired import mean_interval
from ahc022.tester.views.about import local_time, params_text
from ahc022.tester.views.text import counted
from ahc022.tester.views.values import decimals_for, margin_cell, signed_cell, value_cell
from ahc022.visualizer.report.cards import Cell, Fact
from ahc022.visualizer.report.links import link, run_link

TONES = {"better": "good", "worse": "bad"}


def named_run(role: str, games: CaseTable) -> Fact:
    """With a progress bar if it is not finished."""
    run, planned = games.run, games.run.info.planned
    value = Cell(run.name, link=run_link(run))
    cases = counted(planned, "case")
    figure = f"{games.measure_words} {value_cell(games, mean(games.values)).full}"
    if len(games) >= planned:
        return Fact(role, value, f"{figure} on {cases}")
    note = f"{len(games):,} of {cases}" + (f", {figure}" if len(games) else "")
    return Fact(role, value, note, len(games) / planned)


def gain(before: CaseTable, after: CaseTable) -> Fact:
    name = f"{after.run.name} against {before.run.name}"
    if not share_cases(before, after):
        return Fact(name, Cell("–"), "no case in common")
    paired = compare(before, after)
    difference = paired.overall.difference.signed(after.sign)
    verdict = "noise: the same solver" if paired.same_solver else paired.overall.verdict
    to_seeds = link(view="seeds", run=after.run.name, beside=before.run.name, only="")
    words = signed_cell(difference.mean, decimals_for(difference)).full
    value = Cell(words, link=to_seeds, tone=TONES.get(verdict, ""))
    return Fact(name, value, f"{verdict}, on {counted(difference.cases, 'shared case')}")


def of_run(games: CaseTable, beside: CaseTable | None) -> list[Fact]:
    info, interval = games.run.info, mean_interval(games.values)
    statuses = Counter(games["status"][~games.ok].tolist())
    failures = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
    unfinished = len(games) < info.planned
    about = info.comment or params_text(info.params) or f"started {local_time(games.run)[:16]}"
    return [
        Fact(
            f"Mean {games.measure_words}",
            Cell(value_cell(games, interval.mean).full),
            f"± {margin_cell(games, interval).full} (95%)",
        ),
        *([gain(beside, games)] if beside else []),
        Fact(
            "Cases",
            Cell(f"{len(games):,}" + (f" of {info.planned:,}" if unfinished else "")),
            about,
            len(games) / info.planned if unfinished else None,
        ),
        Fact("Failed", Cell(f"{games.failed:,}", tone="bad" if failures else ""), failures),
        Fact(
            "Slowest",
            Cell(f"{games['seconds'].max():.2f} s"),
            f"the limit is {info.time_limit:g} s" if info.time_limit else "no limit",
        ),
    ]
