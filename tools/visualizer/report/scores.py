"""Runs beside each other: their values by feature and by band, and paired differences."""

from collections.abc import Sequence

import numpy as np

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.analysis.comparison import Gap, compare, share_cases
from ahc022.tester.analysis.groups import Buckets, groups
from ahc022.tester.stats.paired import Interval, mean_interval
from ahc022.tester.views.comparison import caveats
from ahc022.tester.views.scoreboard import Scoreboard
from ahc022.tester.views.text import counted
from ahc022.tester.views.values import (
    decimals_for,
    difference_text,
    margin_cell,
    signed_cell,
    value_cell,
)
from ahc022.visualizer.report.board import band_ranges
from ahc022.visualizer.report.cards import Card
from ahc022.visualizer.report.charts import Axis, categories, estimates, figure, series, text
from ahc022.visualizer.report.links import case_links, only_link, range_of, run_link


def by_feature(tables: Sequence[CaseTable], feature: str) -> Card:
    axis, traces, means = Axis(tables[0], feature), [], []
    sign, words = tables[0].sign, tables[0].measure_words
    for index, games in enumerate(tables):
        if feature not in games.run.problem.features:
            continue
        found = groups(games, feature)
        name, x = games.run.name, axis.place([group.position for group in found])
        hover = [f"{name}, {feature} {g.label}: {_about(games, g.value)}" for g in found]
        drawn = [_drawn(group.value.signed(sign)) for group in found]
        points = estimates(name, index, x, drawn, hover, 0.3)
        points["marker"]["size"] = 5
        ranges = [range_of(feature, group.games[feature]) for group in found]
        points["customdata"] = [run_link(games.run, each) for each in ranges]
        shrunk = [sign * group.shrunk for group in found]
        traces += [points, series(name, index, x, shrunk, "lines", showlegend=False)]
        means += [interval.mean for interval in drawn]
    # The range suits the means, and may cut off the interval of a small bucket.
    margin = 0.25 * np.ptp(means) + 0.02 * np.abs(means).max() or 1
    level = 1 if tables[0].measure == "relative" else None
    return Card(
        f"{words.capitalize()} by {feature}",
        "Means, with 95% intervals from three cases up. Lines are James–Stein estimates.",
        figure(traces, axis.layout, words, level, range=[min(means) - margin, max(means) + margin]),
    )


def by_band(board: Scoreboard, tables: Sequence[CaseTable]) -> Card:
    bands, ranges, traces = board.bands, band_ranges(board), []
    for index, games in enumerate(tables):
        name, band = games.run.name, bands.bucket[games.entries]
        used = np.unique(band)
        found = [mean_interval(games.values[band == k]) for k in used]
        hover = [f"{name}: {_about(games, mean)}" for mean in found]
        aside = 0.5 * ((index + 0.5) / len(tables) - 0.5)
        drawn = [_drawn(mean.signed(games.sign)) for mean in found]
        traces.append(estimates(name, index, used + aside, drawn, hover, 1))
        traces[-1]["customdata"] = [run_link(games.run, ranges[k]) for k in used]
    words = tables[0].measure_words
    chart = figure(traces, categories(bands.name, bands.labels), words)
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
    feature, y_title = bands.name, f"difference in {other.measure_words}"
    gaps, ranges = [paired.overall], [""]
    if feature:
        used, bucket = np.unique(bands.bucket[paired.b.entries], return_inverse=True)
        labels = [bands.labels[k] for k in used]
        gaps += paired.gaps_in(Buckets(feature, labels, bucket, bands.position[used]))
        ranges += np.array(band_ranges(board))[used].tolist()
    found = [gap.difference.signed(sign) for gap in gaps]
    hover = [_about_gap(gap, sign) for gap in gaps]
    trace = estimates(title, index, np.arange(len(gaps)), found, hover, 1)
    trace["customdata"] = [run_link(other.run, r) if tabs else only_link(r) for r in ranges]
    notes = [
        f"{difference_text(found[0])} on {counted(len(paired.a), 'shared case')}.",
        "Lower is better." if sign < 0 else "",
        "The bands’ intervals hold all together 95% of the time." if feature else "",
        *(line.text for line in caveats(paired)),
    ]
    chart = figure([trace], categories(feature, [gap.label for gap in gaps]), y_title, 0)
    summary = Card(title, " ".join(notes), chart, paired.sentence)

    along, gain = Axis(other, feature or "seed"), paired.after - paired.before
    decimals = decimals_for(paired.overall.difference)
    labels = [
        text(f"seed {seed}: {signed_cell(change, decimals).full}")
        for seed, change in zip(paired.b["seed"].tolist(), (sign * gain).tolist(), strict=True)
    ]
    x = along.place(paired.b[feature or "seed"])
    dots = series(title, index, x, sign * gain, "markers", text=labels)
    dots["marker"] |= {"size": 5, "opacity": 0.6}
    dots["customdata"] = case_links(paired.b, first.run)
    note = f"Better on {counted(int(np.sum(gain > 0)), 'case')}, and worse on {np.sum(gain < 0):,}."
    return [summary, Card(f"{title}, case by case", note, figure([dots], along.layout, y_title, 0))]


def _drawn(mean: Interval) -> Interval:
    """Two cases give an interval that would fill the chart, so it is left to the hover."""
    return mean if mean.cases > 2 else mean._replace(low=-np.inf, high=np.inf)


def _about(games: CaseTable, mean: Interval) -> str:
    value, margin = value_cell(games, mean.mean).full, margin_cell(games, mean).full
    return f"{value} ± {margin}, {counted(mean.cases, 'case')}"


def _about_gap(gap: Gap, sign: int) -> str:
    return f"{gap.label}: {difference_text(gap.difference.signed(sign))}, {gap.verdict}"
