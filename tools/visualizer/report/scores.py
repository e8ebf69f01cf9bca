"""Runs beside each other: the scoreboard, their progress, their values and their differences."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from ahc022.tester.analysis.case_table import CaseTable, mean
from ahc022.tester.analysis.comparison import compare, share_cases
from ahc022.tester.analysis.groups import Buckets, groups
from ahc022.tester.stats import Floats
from ahc022.tester.stats.paired import Interval, mean_interval
from ahc022.tester.views.about import command_text, local_time, params_text
from ahc022.tester.views.comparison import caveats
from ahc022.tester.views.scoreboard import Scoreboard, leaders_decimals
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
    decimals, ranges = leaders_decimals(tables), band_ranges(board)
    bands = np.array([[*board.by_band(games, games.values).values()] for games in tables])
    heats = np.transpose([_heat(column) for column in bands.T])
    same_command = len({games.run.info.command for games in tables}) == 1 and len(tables) > 1
    rows = []
    for k, games in enumerate(tables):
        run, info, interval = games.run, games.run.info, mean_interval(games.values)
        tags = [*board.marks(games), *(["playing"] if run.name in playing else [])]
        unfinished = f" of {info.planned:,}" if len(games) < info.planned else ""
        slowest, (bests, _) = games["seconds"].max(initial=0), board.counts(games)
        main = value_cell(games, interval.mean, decimals).full
        row: dict[str, str | Entry] = {
            "Run": Entry(run.name, link=run_link(run) if links else "", tags=tags),
            games.measure_words.capitalize(): Entry(main, games.sign * interval.mean, tone="main"),
            "± 95%": Entry(margin_cell(games, interval).full, interval.high - interval.low),
            "Cases": Entry(f"{len(games):,}{unfinished}", len(games)),
            "Failed": Entry(f"{games.failed:,}", games.failed, tone="bad" if games.failed else ""),
            "Bests": Entry(f"{bests:,}", bests),
        }
        for band, value in enumerate(bands[k]):
            to = run_link(run, ranges[band]) if links and math.isfinite(value) else ""
            words, heading = value_cell(games, value).short, board.bands.labels[band]
            entry = Entry(words, games.sign * value, to, heat=heats[k, band])
            row[f"{board.bands.name} {heading}"] = entry
        solver = ["" if same_command else command_text(run), params_text(info.params)]
        row["Slowest"] = Entry(f"{slowest:.2f} s", slowest)
        row["Started"] = local_time(run)[:16].removeprefix(local_time(tables[0].run)[:5])
        row["Notes"] = Entry(" · ".join(filter(None, [info.comment, *solver])), tone="long")
        rows.append(row)
    notes = [
        measure_legend(tables[0]),
        next(filter(None, map(failure_legend, (t for t in tables if t.measure == "total"))), ""),
        "Bests: the cases on which no run is better.",
    ]
    left = ("Run", "Started", "Notes")
    return Card("Runs", " ".join(notes), rows=rows, text=left, sortable=True, wide=True)


def progress(board: Scoreboard) -> Card:
    """A run on few of the cases is no record, since its cases may be the easy ones."""
    tables = [games for games in board.problem_runs.tables if len(games)]
    sign, words = tables[0].sign, tables[0].measure_words
    usual = np.median([len(games) for games in tables])
    full = np.array([len(games) >= max(games.run.info.planned, usual) for games in tables])
    times = np.array([local_time(games.run) for games in tables])
    values = np.array([mean(games.values) for games in tables])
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
        ("fewer cases", GREY, ~full & (values >= floor), "circle-open"),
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


def by_feature(tables: Sequence[CaseTable], feature: str) -> Card:
    along, traces, means = FeatureAxis(tables[0], feature), [], []
    sign, words = tables[0].sign, tables[0].measure_words
    for index, games in enumerate(tables):
        if feature not in games.run.problem.features:
            continue
        found = groups(games, feature)
        name, x = games.run.name, along.place([group.position for group in found])
        hover = [text(f"{name}, {feature} {g.label}: {_about(games, g.value)}") for g in found]
        drawn = [_drawn(group.value.signed(sign)) for group in found]
        links = [run_link(games.run, range_of(feature, group.games[feature])) for group in found]
        about = {"text": hover, "customdata": links, "marker": {"size": 5}}
        points = estimates(name, index, x, drawn, 0.3, **about)
        shrunk = [sign * group.shrunk for group in found]
        traces += [points, series(name, index, x, shrunk, mode="lines", showlegend=False)]
        means += [interval.mean for interval in drawn]
    # The range suits the means, and may cut off the interval of a small bucket.
    margin = 0.25 * np.ptp(means) + 0.02 * np.abs(means).max() or 1
    level = 1 if tables[0].measure == "relative" else None
    y = axis(words, range=[min(means) - margin, max(means) + margin])
    note = "Means, with 95% intervals from three cases up. Lines are James–Stein estimates."
    return Card(f"{words.capitalize()} by {feature}", note, figure(traces, along.layout, y, level))


def by_band(board: Scoreboard, tables: Sequence[CaseTable]) -> Card:
    bands, ranges, traces = board.bands, band_ranges(board), []
    for index, games in enumerate(tables):
        name, band = games.run.name, bands.bucket[games.entries]
        used = np.unique(band)
        found = [mean_interval(games.values[band == k]) for k in used]
        hover = [text(f"{name}: {_about(games, mean)}") for mean in found]
        aside = 0.5 * ((index + 0.5) / len(tables) - 0.5)
        drawn = [_drawn(mean.signed(games.sign)) for mean in found]
        links = [run_link(games.run, ranges[k]) for k in used]
        traces.append(estimates(name, index, used + aside, drawn, text=hover, customdata=links))
    words = tables[0].measure_words
    chart = figure(traces, categories(bands.name, bands.labels), axis(words))
    note = "Means with 95% intervals. Click one to see its cases."
    return Card(f"{words.capitalize()} by band", note, chart)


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
        gaps += paired.gaps_in(Buckets(feature, labels, bucket, bands.position[used]))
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
