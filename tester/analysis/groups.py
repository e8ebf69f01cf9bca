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
    sheet: CaseTable
    relative: Interval
    shrunk: float
    clean: float
    clean_shrunk: float


def main_feature(sheets: Sequence[CaseTable]) -> str | None:
    """What bands are made of: the problem's choice, or else its first feature that varies."""
    if bands := sheets[-1].run.problem.bands:
        return bands.feature
    for name in sheets[-1].run.problem.features:
        values = np.concatenate([sheet.feature(name) for sheet in sheets])
        if len(np.unique(values)) > 1:
            return name
    return None


def buckets(sheets: Sequence[CaseTable], by: str = BAND) -> Buckets:
    """Buckets for the cases of all the sheets, one after another.

    A column with more than 50 values, or a band's with more than 5, is cut at its quantiles.
    """
    if by.strip().lower() != BAND:
        name = sheets[-1].resolve(by)
        values = np.concatenate([sheet.column(name) for sheet in sheets])
        return by_value(name, values, MOST_VALUES, BINS)
    if (feature := main_feature(sheets)) is None:
        return by_value("", np.full(sum(map(len, sheets)), "all"), 1, 1)
    values = np.concatenate([sheet.feature(feature) for sheet in sheets])
    if bands := sheets[-1].run.problem.bands:
        return _by_band(bands, values)
    return by_value(feature, values, BANDS, BANDS)


def groups(sheet: CaseTable, by: str = BAND) -> list[Group]:
    if not len(sheet):
        return []
    found = buckets([sheet], by)
    # The trend runs along the buckets' order, which suits skewed columns too.
    along = np.arange(len(found.labels)) if np.isfinite(found.position).all() else None
    shrunk = shrink_means(sheet.relative, found.bucket, along).tolist()
    rates = shrink_rates(sheet.clean, found.bucket, along).tolist()
    return [
        Group(label, at, part, mean_interval(part.relative), mean, float(part.clean.mean()), rate)
        for label, at, part, mean, rate in zip(
            found.labels,
            found.position.tolist(),
            map(sheet.take, found.members()),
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
