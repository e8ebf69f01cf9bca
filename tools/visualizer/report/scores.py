"""Runs beside each other: the scoreboard, and charts of their values, curves and differences."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.analysis.comparison import compare, share_cases
from ahc022.tester.analysis.groups import Buckets, buckets, groups
from ahc022.tester.analysis.traces import median_curve, mostly_end_at_zero, run_curves
from ahc022.tester.stats import Floats, Ints
from ahc022.tester.stats.paired import mean_interval
from ahc022.tester.store.run import Run
from ahc022.tester.views.about import command_text, local_time, params_text, verdict_text
from ahc022.tester.views.comparison import caveats
from ahc022.tester.views.scoreboard import Scoreboard
from ahc022.tester.views.text import counted
from ahc022.tester.views.values import (
    decimals_for,
    difference_text,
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
    Spec,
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


def played(games: CaseTable) -> str:
    """How many cases a run has played: "100", or "30 of 100"."""
    planned = games.run.info.planned
    return f"{len(games):,}" + f" of {planned:,}" * (len(games) < planned)


def outcome(run: Run) -> str:
    """In one word, how its race or sweep ended. It is "" for any other run."""
    words = {"": "", "best": "won", "better": "won", "worse": "lost"}
    verdict = run.verdict.get("verdict", "")
    return "dropped" if run.verdict.get("dropped") else words.get(verdict, "undecided")


def failure_note(*tables: CaseTable) -> str:
    """What a failed case counts as in a mean or a difference, if these runs have one."""
    for games in (games for games in tables if games.failed):
        values, _ = games.values_beside(tables[-1] if games is tables[0] else tables[0])
        value = value_cell(games, values[~games.ok][0]).full
        return f"A failed case counts as a {games.measure_words} of {value}."
    return ""


def scoreboard(
    board: Scoreboard, tables: Sequence[CaseTable], playing: Collection[CaseTable] = ()
) -> Card:
    """The table of runs. Its bands are those of `list`, whichever runs are shown."""
    decimals, ranges, standings = board.decimals(tables), band_ranges(board), board.standings
    bands = np.array([[*board.by_band(games).values()] for games in tables])
    heats = np.transpose([_heat(column) for column in bands.T])
    same_command = len({games.run.info.command for games in tables}) == 1 and len(tables) > 1
    rows = []
    for k, games in enumerate(tables):
        run, info, [value] = games.run, games.run.info, standings.means(games)
        state = "playing" if any(each.run is run for each in playing) else outcome(run)
        tags = [*standings.marks(run), *filter(None, [state])]
        slowest, (bests, _) = games["seconds"].max(initial=0), board.counts(games)
        main, gap = value_cell(games, value, decimals).full, standings.difference(run)
        difference, margin = board.difference_cells(games)
        row: dict[str, str | Entry] = {
            "Run": Entry(run.name, link=run_link(run), tags=tags),
            games.measure_words.capitalize(): Entry(main, games.sign * value, tone="main"),
            "Vs best": Entry(difference.full, games.sign * gap.mean),
            "± 95%": Entry(margin.full, gap.high - gap.low),
            "Cases": Entry(played(games), len(games)),
            "Failed": Entry(f"{games.failed:,}", games.failed, tone="bad" if games.failed else ""),
            "Bests": Entry(f"{bests:,}", bests),
        }
        for band, value in enumerate(bands[k]):
            to = run_link(run, ranges[band]) if math.isfinite(value) else ""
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
        failure_note(*tables),
        board.difference_legend(tables),
        "Bests: the cases on which no run is better.",
    ]
    left = ("Run", "Started", "Notes")
    return Card("Runs", " ".join(notes), rows=rows, text=left, sortable=True, wide=True)


def progress(board: Scoreboard) -> Card:
    """Each run's mean over time. A partial run, or one with looser limits, sets no record."""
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
    # One broken run would flatten the chart, so a run far below the others is drawn at the edge.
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
    along, parts = FeatureAxis(first, feature), buckets([first], feature)
    ranges = [range_of(feature, first[feature][rows]) for rows in parts.members()]
    places, lines = along.place(parts.position), []
    dots = _mean_dots(board, tables, parts, ranges, places)
    for index, games in enumerate(tables):
        if games.has_cases_of(first):
            shrunk = [games.sign * group.shrunk for group in groups(games, feature)]
            lines.append(series("", index, places, shrunk, mode="lines", showlegend=False))
    # The range suits the means, and may cut off the interval of a small bucket.
    means, words = np.concatenate([each["y"] for each in dots]), first.measure_words
    margin = 0.25 * np.ptp(means) + 0.02 * np.abs(means).max() or 1
    y = axis(words, range=[means.min() - margin, means.max() + margin])
    chart = figure(dots + lines, along.layout, y, 1 if first.measure == "relative" else None)
    note = _means_note(first, tables) + " The lines are estimates with less noise (James–Stein)."
    return Card(f"{words.capitalize()} by {feature}", note, chart)


def by_band(board: Scoreboard, tables: Sequence[CaseTable]) -> Card:
    first, labels = _first(board, tables), board.bands.labels
    bands = board.bands._replace(bucket=board.bands.bucket[first.entries])
    dots = _mean_dots(board, tables, bands, band_ranges(board), np.arange(len(labels)), spread=0.5)
    chart = figure(dots, categories(bands.name, labels), axis(first.measure_words))
    return Card(f"{first.measure_words.capitalize()} by band", _means_note(first, tables), chart)


def _first(board: Scoreboard, tables: Sequence[CaseTable]) -> CaseTable:
    """The run on whose cases a chart is based: the leader, if any of these shares one with it."""
    standings = board.standings
    if any(standings.difference(games.run).cases for games in tables):
        return board.problem_runs.table(standings.leader)
    return tables[0]


def _mean_dots(
    board: Scoreboard,
    tables: Sequence[CaseTable],
    parts: Buckets,
    ranges: Sequence[str],
    places: Floats | Ints,
    spread: float = 0,
) -> list[Spec]:
    """Each run's mean in each bucket of the `_first` run. `spread` sets the runs' dots apart."""
    first, traces = _first(board, tables), []
    for index, games in enumerate(tables):
        means = board.standings.means(games, parts.bucket, len(places), first.run)
        known, found, hover = np.flatnonzero(~np.isnan(means)), [], []
        for k in known.tolist():
            keys = first["key"][parts.bucket == k]
            own = mean_interval(games.values[np.isin(games["key"], keys)])
            # Two cases give an interval that would fill the chart, so only the hover has it.
            half = (own.high - own.low) / 2 if own.cases > 2 else np.inf
            found.append(games.sign * means[k] + np.array([0, -half, half]))
            about = f"{value_cell(games, means[k]).full} ± {margin_cell(games, own).full}"
            where = f"{games.run.name}, {parts.name} {parts.labels[k]}"
            hover.append(text(where, f"{about}, {counted(own.cases, 'case')}"))
        if found:
            x = places[known] + spread * ((index + 0.5) / len(tables) - 0.5)
            links = [run_link(games.run, ranges[k]) for k in known.tolist()]
            traces.append(estimates(games.run.name, index, x, found, text=hover, customdata=links))
    return traces


def _means_note(first: CaseTable, tables: Sequence[CaseTable]) -> str:
    note = "Means with 95% intervals. Click one to see its cases."
    if all(games.has_cases_of(first) for games in tables):
        return note
    return f"{note} Other runs are drawn by their difference from {first.run.name} on shared cases."


def difference(
    board: Scoreboard, first: CaseTable, other: CaseTable, index: int, tabs: bool = False
) -> list[Card]:
    """Charts of `other` minus `first`, in colour `index`. With `tabs`, links choose the run too."""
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
        penalty := failure_note(*paired.played),
        "With 95% confidence, every band’s interval holds its true value." if feature else "",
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
    chart = figure([dots], along.layout, y, 0)
    return [summary, Card(f"{title}, case by case", f"{note} {penalty}", chart)]


def curves(tables: Sequence[CaseTable]) -> list[Card]:
    """How the runs converge: the median curve of each name in their `[TRACE]` lines."""
    found, cards = list(map(run_curves, tables)), []
    for axes in dict.fromkeys(axes for each in found for axes in each):
        drawn = {k: each[axes] for k, each in enumerate(found) if axes in each}
        against_last = not any(map(mostly_end_at_zero, drawn.values()))
        style: Spec = {"mode": "lines", "hoverinfo": "x+y", "showlegend": True}
        lines = [
            series(tables[k].run.name, k, *median_curve(each, against_last), **style)
            for k, each in drawn.items()
        ]
        (x, y), counts = axes, " and ".join(dict.fromkeys(f"{len(c):,}" for c in drawn.values()))
        note = f"The median of {counts} accepted games"
        if against_last:
            note += ", each divided by its last value. It does not show which run is ahead."
            chart = figure(lines, axis(x), axis(f"{y} / last {y}"), 1)
        else:
            note, chart = f"{note}.", figure(lines, axis(x), axis(y))
        cards.append(Card(f"Curve of {y} by {x}", note, chart))
    return cards
