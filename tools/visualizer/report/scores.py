"""Runs beside each other: the scoreboard, their progress, their values and their differences."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.analysis.comparison import compare, share_cases
from ahc022.tester.analysis.groups import buckets, groups
from ahc022.tester.stats import Floats, Ints
from ahc022.tester.stats.paired import Interval, mean_interval
from ahc022.tester.views.about import command_text, local_time, params_text, verdict_text
from ahc022.tester.views.comparison import caveats
from ahc022.tester.views.scoreboard import Scoreboard
from ahc022.tester.views.text import counted
from ahc022.tester.views.values import (
    decimals_for,
    difference_text,
    failure_legend,
    margin_cell,
    measure_legend,
    signed_cell,
    value_cell,
)
from ahc022.visualizer.palette import GREY
from ahc022.visualizer.report.cards import Card, Entry, case_links, only_link, range_of, run_link
from ahc022.visualizer.report.charts import (
    FAINT,
    FeatureAxis,
    axis,
    categories,
    estimates,
    figure,
    series,
    text,
)


def band_ranges(board: Scoreboard) -> list[str]:
    """For each band, the range by which a link narrows a table to it."""
    name, bucket = board.bands.name, board.bands.bucket
    values = np.concatenate([games.feature(name) for games in board.problem_runs.tables])
    return [range_of(name, values[bucket == k]) for k in range(len(board.bands.labels))]


def scoreboard(
    board: Scoreboard,
    tables: Sequence[CaseTable],
    playing: Collection[str] = (),
    links: bool = True,
) -> Card:
    """The bands are those of `list`, whichever runs are shown."""
    decimals, ranges, standings = board.decimals(tables), band_ranges(board), board.standings
    bands = np.array([[*board.by_band(games).values()] for games in tables])
    heats = np.transpose([_heat(column) for column in bands.T])
    same_command = len({games.run.info.command for games in tables}) == 1 and len(tables) > 1
    rows = []
    for k, games in enumerate(tables):
        run, info, [value] = games.run, games.run.info, standings.means(games)
        tags = [*standings.marks(run), *(["playing"] if run.name in playing else [])]
        unfinished = f" of {info.planned:,}" if len(games) < info.planned else ""
        slowest, (bests, _) = games["seconds"].max(initial=0), board.counts(games)
        main, gap = value_cell(games, value, decimals).full, standings.difference(run)
        difference, margin = board.difference_cells(games)
        row: dict[str, str | Entry] = {
            "Run": Entry(run.name, link=run_link(run) if links else "", tags=tags),
            games.measure_words.capitalize(): Entry(main, games.sign * value, tone="main"),
            "Vs best": Entry(difference.full, games.sign * gap.mean),
            "± 95%": Entry(margin.full, gap.high - gap.low),
            "Cases": Entry(f"{len(games):,}{unfinished}", len(games)),
            "Failed": Entry(f"{games.failed:,}", games.failed, tone="bad" if games.failed else ""),
            "Bests": Entry(f"{bests:,}", bests),
        }
        for band, value in enumerate(bands[k]):
            to = run_link(run, ranges[band]) if links and math.isfinite(value) else ""
            words, heading = value_cell(games, value).short, board.bands.labels[band]
            entry = Entry(words, games.sign * value, to, heat=heats[k, band])
            row[f"{board.bands.name} {heading}"] = entry
        solver = [
            "" if same_command else command_text(run),
            params_text(info.params),
            verdict_text(run),
        ]
        row["Slowest"] = Entry(f"{slowest:.2f} s", slowest)
        row["Started"] = local_time(run)[:16].removeprefix(local_time(tables[0].run)[:5])
        row["Notes"] = Entry(" · ".join(filter(None, [info.comment, *solver])), tone="long")
        rows.append(row)
    notes = [
        measure_legend(tables[0]),
        next(filter(None, map(failure_legend, (t for t in tables if t.measure == "total"))), ""),
        board.difference_legend(tables),
        "Bests: the cases on which no run is better.",
    ]
    left = ("Run", "Started", "Notes")
    return Card("Runs", " ".join(notes), rows=rows, text=left, sortable=True, wide=True)


def progress(board: Scoreboard) -> Card:
    """A partial run, or one with looser limits, sets no record."""
    standings = board.standings
    tables = [games for games in board.problem_runs.tables if standings.difference(games.run).cases]
    sign, words = tables[0].sign, tables[0].measure_words
    full = np.array(
        [t.run in standings.ranks and "partial" not in standings.marks(t.run) for t in tables]
    )
    times = np.array([local_time(games.run) for games in tables])
    values = np.array([standings.means(games)[0] for games in tables])
    hover = np.array(list(map(_about_run, tables, values)))
    links = np.array([run_link(games.run) for games in tables])
    record = np.maximum.accumulate(values[full])
    # One broken run would flatten the rest, so what is far below the usual sits at the edge.
    low = min([np.percentile(values, 25), *record[:1]])
    floor = low - 0.3 * (values.max() - low) if values.max() > low else -np.inf
    traces = [series("best so far", 1, times[full], sign * record, mode="lines")]
    traces[0]["line"]["shape"] = "hv"
    for name, index, which, symbol in (
        ("full run", 0, full & (values >= floor), "circle"),
        ("partial, or looser limits", GREY, ~full & (values >= floor), "circle-open"),
        ("off the scale", GREY, values < floor, "triangle-down" if sign > 0 else "triangle-up"),
    ):
        y = sign * np.maximum(values[which], floor)
        marker = {"symbol": symbol, "size": 9 if len(tables) < 50 else 6}
        about = {"text": hover[which], "customdata": links[which], "legendgroup": name}
        traces.append(series(name, index, times[which], y, marker=marker, **about))
    chart = figure(traces, {"type": "date"}, axis(f"mean {words}"), height=230)
    return Card("Progress", figure=chart)


def _about_run(games: CaseTable, value: float) -> str:
    run, figures = games.run, f"{value_cell(games, value).full} on {counted(len(games), 'case')}"
    return text(f"{run.name}: {figures}", run.info.comment[:100])


def _heat(values: Floats) -> Floats:
    """1 for the highest, down to 0 for the median and below."""
    known = values[np.isfinite(values)]
    if not len(known) or known.max() == (middle := np.median(known)):
        return np.zeros(len(values))
    return np.nan_to_num(np.clip((values - middle) / (known.max() - middle), 0, 1))


def by_feature(board: Scoreboard, tables: Sequence[CaseTable], feature: str) -> Card:
    first = _first(board, tables)
    sign, words = first.sign, first.measure_words
    along, parts = FeatureAxis(first, feature), buckets([first], feature)
    ranges = [range_of(feature, first[feature][rows]) for rows in parts.members()]
    traces, means = [], []
    for index, games in enumerate(tables):
        if not (found := _beside(board, games, first, parts.bucket)):
            continue
        name, x = games.run.name, along.place(parts.position[[*found]])
        hover = [
            text(f"{name}, {feature} {parts.labels[k]}: {_about(games, mean)}")
            for k, mean in found.items()
        ]
        drawn = [_drawn(mean.signed(sign)) for mean in found.values()]
        links = [run_link(games.run, ranges[k]) for k in found]
        traces.append(
            estimates(name, index, x, drawn, 0.3, text=hover, customdata=links, marker={"size": 5})
        )
        if games.has_cases_of(first):
            shrunk = [sign * group.shrunk for group in groups(games, feature)]
            traces.append(series(name, index, x, shrunk, mode="lines", showlegend=False))
        means += [interval.mean for interval in drawn]
    # The range suits the means, and may cut off the interval of a small bucket.
    margin = 0.25 * np.ptp(means) + 0.02 * np.abs(means).max() or 1
    level = 1 if first.measure == "relative" else None
    y = axis(words, range=[min(means) - margin, max(means) + margin])
    note = "Means, with 95% intervals from three cases up. Lines are James–Stein estimates."
    return Card(
        f"{words.capitalize()} by {feature}",
        note + _other_cases(first, tables),
        figure(traces, along.layout, y, level),
    )


def by_band(board: Scoreboard, tables: Sequence[CaseTable]) -> Card:
    bands, ranges, first, traces = board.bands, band_ranges(board), _first(board, tables), []
    for index, games in enumerate(tables):
        if not (found := _beside(board, games, first, bands.bucket[first.entries])):
            continue
        hover = [text(f"{games.run.name}: {_about(games, mean)}") for mean in found.values()]
        x = np.array([*found]) + 0.5 * ((index + 0.5) / len(tables) - 0.5)
        drawn = [_drawn(mean.signed(games.sign)) for mean in found.values()]
        links = [run_link(games.run, ranges[k]) for k in found]
        traces.append(estimates(games.run.name, index, x, drawn, text=hover, customdata=links))
    chart = figure(traces, categories(bands.name, bands.labels), axis(first.measure_words))
    note = "Means with 95% intervals. Click one to see its cases." + _other_cases(first, tables)
    return Card(f"{first.measure_words.capitalize()} by band", note, chart)


def _first(board: Scoreboard, tables: Sequence[CaseTable]) -> CaseTable:
    """The run whose cases a chart is of: the leader, unless none of its runs has any of them."""
    standings = board.standings
    if any(standings.difference(games.run).cases for games in tables):
        return board.problem_runs.table(standings.leader)
    return tables[0]


def _beside(
    board: Scoreboard, games: CaseTable, first: CaseTable, bucket: Ints
) -> dict[int, Interval]:
    """A run's means by the standings, in those buckets of `first` in which it has games."""
    means = board.standings.means(games, bucket, bucket.max() + 1, first.run)
    found = {}
    for k in np.flatnonzero(~np.isnan(means)).tolist():
        own = mean_interval(games.values[np.isin(games["key"], first["key"][bucket == k])])
        shift = means[k] - own.mean
        found[k] = own._replace(mean=means[k], low=own.low + shift, high=own.high + shift)
    return found


def _other_cases(first: CaseTable, tables: Sequence[CaseTable]) -> str:
    if all(games.has_cases_of(first) for games in tables):
        return ""
    return f" Other runs are drawn by their difference from {first.run.name}, on shared cases."


def difference(
    board: Scoreboard, first: CaseTable, other: CaseTable, index: int, tabs: bool = False
) -> list[Card]:
    """`other`, which is series `index`, against `first`. With `tabs`, a link picks its run too."""
    title = f"{other.run.name} minus {first.run.name}"
    if not share_cases(first, other):
        return [Card(title, "These runs have no case in common.")]
    paired, sign, bands = compare(first, other), other.sign, board.bands
    feature, y = bands.name, axis(f"difference in {other.measure_words}")
    gaps, ranges = [paired.overall], [""]
    if feature:
        used, bucket = np.unique(bands.bucket[paired.b.entries], return_inverse=True)
        labels = [bands.labels[k] for k in used]
        shared = bands._replace(labels=labels, bucket=bucket, position=bands.position[used])
        gaps += paired.gaps(shared)[0]
        ranges += np.array(band_ranges(board))[used].tolist()
    found = [gap.difference.signed(sign) for gap in gaps]
    hover = [
        text(f"{gap.label}: {difference_text(mean)}, {gap.verdict}")
        for gap, mean in zip(gaps, found, strict=True)
    ]
    links = [run_link(other.run, each) if tabs else only_link(each) for each in ranges]
    trace = estimates(title, index, np.arange(len(gaps)), found, text=hover, customdata=links)
    notes = [
        f"{difference_text(found[0])} on {counted(len(paired.a), 'shared case')}.",
        "Lower is better." if sign < 0 else "",
        "The bands’ intervals hold all together 95% of the time." if feature else "",
        *(line.text for line in caveats(paired)),
    ]
    chart = figure([trace], categories(feature, [gap.label for gap in gaps]), y, 0)
    summary = Card(title, " ".join(notes), chart, paired.sentence)

    along, gain = FeatureAxis(other, feature or "seed"), paired.after - paired.before
    decimals = decimals_for(paired.overall.difference)
    labels = [
        text(f"seed {seed}: {signed_cell(change, decimals).full}")
        for seed, change in zip(paired.b["seed"].tolist(), (sign * gain).tolist(), strict=True)
    ]
    x, links = along.place(paired.b[feature or "seed"]), case_links(paired.b, first.run)
    dots = series(title, index, x, sign * gain, text=labels, customdata=links, marker=FAINT)
    note = f"Better on {counted(int(np.sum(gain > 0)), 'case')}, and worse on {np.sum(gain < 0):,}."
    return [summary, Card(f"{title}, case by case", note, figure([dots], along.layout, y, 0))]


def _drawn(mean: Interval) -> Interval:
    """Two cases give an interval that would fill the chart, so it is left to the hover."""
    return mean if mean.cases > 2 else mean._replace(low=-np.inf, high=np.inf)


def _about(games: CaseTable, mean: Interval) -> str:
    value, margin = value_cell(games, mean.mean).full, margin_cell(games, mean).full
    return f"{value} ± {margin}, {counted(mean.cases, 'case')}"
