"""Cases in buckets: by band, or by the values of any column."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.core.conditions import Column, is_text
from ahc022.tester.core.numbers import json_number
from ahc022.tester.core.problem import Bands
from ahc022.tester.stats import Floats, Ints
from ahc022.tester.stats.paired import Interval, mean_interval
from ahc022.tester.stats.shrinkage import shrink_means, shrink_rates

BAND = "band"
MOST_VALUES = 50
BINS = 10
BANDS = 5


class Buckets(NamedTuple):
    """`bucket` gives each case's place in `labels`. No bucket is empty.

    position: each bucket's mean value of the column; NaN for text and for missing values.
    """

    name: str
    labels: list[str]
    bucket: Ints
    position: Floats

    def members(self) -> list[Ints]:
        return np.split(np.argsort(self.bucket, kind="stable"), np.bincount(self.bucket).cumsum())[
            :-1
        ]


class Group(NamedTuple):
    """`shrunk` and `clean_shrunk` are James–Stein estimates of `relative` and `clean`."""

    label: str
    position: float
    games: CaseTable
    relative: Interval
    shrunk: float
    clean: float
    clean_shrunk: float


def main_feature(tables: Sequence[CaseTable]) -> str | None:
    """What bands are made of: the problem's choice, or else its first feature that varies."""
    if bands := tables[-1].run.problem.bands:
        return bands.feature
    for name in tables[-1].run.problem.features:
        values = np.concatenate([games.feature(name) for games in tables])
        if len(np.unique(values)) > 1:
            return name
    return None


def buckets(tables: Sequence[CaseTable], by: str = BAND) -> Buckets:
    """Buckets for the cases of all the tables, one after another.

    A column with more than 50 values, or a band's with more than 5, is cut at its quantiles.
    """
    if by.strip().lower() != BAND:
        name = tables[-1].resolve(by)
        values = np.concatenate([games.column(name) for games in tables])
        return by_value(name, values, MOST_VALUES, BINS)
    if (feature := main_feature(tables)) is None:
        return by_value("", np.full(sum(map(len, tables)), "all"), 1, 1)
    values = np.concatenate([games.feature(feature) for games in tables])
    if bands := tables[-1].run.problem.bands:
        return _by_band(bands, values)
    return by_value(feature, values, BANDS, BANDS)


def groups(games: CaseTable, by: str = BAND) -> list[Group]:
    if not len(games):
        return []
    found = buckets([games], by)
    # The trend runs along the buckets' order, which suits skewed columns too.
    along = np.arange(len(found.labels)) if np.isfinite(found.position).all() else None
    shrunk = shrink_means(games.relative, found.bucket, along).tolist()
    rates = shrink_rates(games.clean, found.bucket, along).tolist()
    return [
        Group(label, at, part, mean_interval(part.relative), mean, float(part.clean.mean()), rate)
        for label, at, part, mean, rate in zip(
            found.labels,
            found.position.tolist(),
            map(games.take, found.members()),
            shrunk,
            rates,
            strict=True,
        )
    ]


def _by_band(bands: Bands, values: Floats) -> Buckets:
    band = bands.of(values)
    used = np.flatnonzero(np.bincount(band))
    labels = [
        _span(np.r_[values[band == k], bands.spans[int(k)]]) for k in used
    ]  # some lie between
    index = np.searchsorted(used, band)
    return Buckets(bands.feature, labels, index, np.bincount(index, values) / np.bincount(index))


def by_value(name: str, values: Column, most: int, bins: int) -> Buckets:
    """A bucket for each value, or `bins` of like size if there are more than `most` values."""
    levels, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    if is_text(values):
        labels = [text or "none" for text in levels.tolist()]
        return Buckets(name, labels, level, np.full(len(levels), np.nan))
    known = ~np.isnan(levels)
    bucket = np.arange(len(levels))
    if known.sum() > most:
        share = (counts.cumsum() - counts / 2) / counts[known].sum()
        bucket = np.unique(np.where(known, share * bins // 1, bins), return_inverse=True)[1]
    labels = [_span(levels[bucket == k]) for k in np.unique(bucket)]
    position = np.bincount(bucket, counts * levels) / np.bincount(bucket, counts)
    return Buckets(name, labels, bucket[level], position)


def _span(values: Column) -> str:
    if np.isnan(values[0]):
        return "none"
    low, high = (
        f"{end:.6g}" if isinstance(json_number(end), float | None) else str(json_number(end))
        for end in (values.min(), values.max())
    )
    return low if low == high else f"{low}..{high}" if low[0] == "-" else f"{low}-{high}"
