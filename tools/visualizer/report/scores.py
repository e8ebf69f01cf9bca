"""Runs beside each other: the scoreboard, relative score by feature, and paired differences."""

from collections.abc import Sequence

import numpy as np

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.analysis.comparison import Gap, compare, share_cases
from ahc022.tester.analysis.groups import buckets, groups, main_feature
from ahc022.tester.stats.paired import Interval, mean_interval
from ahc022.tester.views.about import command_text, params_text
from ahc022.tester.views.text import counted, fixed
from ahc022.tester.views.values import difference_text, half_width
from ahc022.visualizer.report.charts import Axis, categories, estimates, figure, series, text
from ahc022.visualizer.report.page import Card


def scoreboard(tables: Sequence[CaseTable]) -> Card:
    rows = []
    for games in tables:
        run, relative = games.run, mean_interval(games.relative)
        unfinished = f" of {run.info.planned:,}" if len(games) < run.info.planned else ""
        rows.append(
            {
                "Run": run.name,
                "Relative score": fixed(relative.mean),
                "± 95%": half_width(relative),
                "Cases": f"{len(games):,}{unfinished}",
                "Failed": f"{games.failed:,}",
                "Slowest": f"{games['seconds'].max():.2f} s",
                "Solver": f"{command_text(run)} {params_text(run.info.params)}",
                "Comment": run.info.comment,
            }
        )
    note = f"Scores are relative to {tables[0].against_words}. A failed case counts as 0."
    return Card("Runs", note, rows=rows, text=("Run", "Solver", "Comment"), wide=True)


def by_feature(tables: Sequence[CaseTable], feature: str) -> Card:
    axis, traces, means = Axis(tables[0], feature), [], []
    for index, games in enumerate(tables):
        if feature not in games.run.problem.features:
            continue
        found = groups(games, feature)
        name, x = games.run.name, axis.place([group.position for group in found])
        hover = [f"{name}, {feature} {group.label}: {_about(group.relative)}" for group in found]
        points = estimates(name, index, x, [_drawn(group.relative) for group in found], hover, 0.3)
        points["marker"]["size"] = 5
        shrunk = [group.shrunk for group in found]
        traces += [points, series(name, index, x, shrunk, "lines", showlegend=False)]
        means += [group.relative.mean for group in found]
    # The range suits the means, and may cut off the interval of a small bucket.
    margin = 0.25 * np.ptp(means) + 0.05 * max(means) or 1
    limits = [max(min(means) - margin, -0.02), max(means) + margin]
    return Card(
        f"Relative score by {feature}",
        "Means, with 95% intervals from three cases up. Lines are James–Stein estimates.",
        figure(traces, axis.layout, "relative score", 1, range=limits),
    )


def by_band(tables: Sequence[CaseTable]) -> Card:
    bands, traces = buckets(tables), []
    ends = np.cumsum([len(games) for games in tables])[:-1]
    for index, (games, band) in enumerate(zip(tables, np.split(bands.bucket, ends), strict=True)):
        used = np.unique(band)
        found = [mean_interval(games.relative[band == k]) for k in used]
        hover = [f"{games.run.name}: {_about(mean)}" for mean in found]
        aside = 0.6 * ((index + 0.5) / len(tables) - 0.5)
        traces.append(estimates(games.run.name, index, used + aside, found, hover, 1))
    chart = figure(traces, categories(bands.name, bands.labels), "relative score")
    return Card("Relative score by band", "Means with 95% intervals.", chart)


def difference(first: CaseTable, other: CaseTable, index: int) -> list[Card]:
    """`other`, which is series `index`, against `first`."""
    title = f"{other.run.name} minus {first.run.name}"
    if not share_cases(first, other):
        return [Card(title, "These runs have no case in common.")]
    paired = compare(first, other)
    gaps = [paired.overall, *paired.gaps()]
    hover = list(map(_about_gap, gaps))
    trace = estimates(title, index, np.arange(len(gaps)), [g.difference for g in gaps], hover, 1)
    feature = main_feature([paired.b])
    axis = categories(feature or "", [gap.label for gap in gaps])
    note = (
        f"{difference_text(gaps[0].difference)} on {counted(len(paired.a), 'shared case')}. "
        "The bands’ intervals hold all together 95% of the time."
    )
    chart = figure([trace], axis, "difference in relative score", 0)
    summary = Card(title, note, chart, paired.verdict)
    if not feature:
        return [summary]
    along, change = Axis(other, feature), paired.after - paired.before
    labels = [
        text(f"seed {seed}: {gain:+.3f}")
        for seed, gain in zip(paired.b["seed"], change, strict=True)
    ]
    dots = series(title, index, along.place(paired.b[feature]), change, "markers", text=labels)
    dots["marker"] |= {"size": 5, "opacity": 0.6}
    note = f"Better on {np.sum(change > 0):,} cases, and worse on {np.sum(change < 0):,}."
    chart = figure([dots], along.layout, "difference in relative score", 0)
    return [summary, Card(f"{title}, case by case", note, chart)]


def _drawn(mean: Interval) -> Interval:
    """Two cases give an interval that would fill the chart, so it is left to the hover."""
    return mean if mean.cases > 2 else mean._replace(low=-np.inf, high=np.inf)


def _about(mean: Interval) -> str:
    return f"{mean.mean:.3f} ± {half_width(mean)}, {counted(mean.cases, 'case')}"


def _about_gap(gap: Gap) -> str:
    return f"{gap.label}: {difference_text(gap.difference)}, {gap.verdict}"
