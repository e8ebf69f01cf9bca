"""Cases in buckets: by band, or by the values of one or two columns."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.tester.analysis.case_table import CaseTable, varying_features
from ahc022.tester.core.conditions import Column, is_text
from ahc022.tester.core.numbers import json_number
from ahc022.tester.core.problem import Bands
from ahc022.tester.stats import Floats, Ints
from ahc022.tester.stats.paired import Interval, mean_interval
from ahc022.tester.stats.shrinkage import shrink_means, shrink_rates
from ahc022.tester.stats.split import most_telling

BAND = "band"
MOST_VALUES = 50
BINS = 10
BANDS = 5
TELLING_RUNS = 10  # the latest, by which the main feature is chosen
OUTER_COMMA = re.compile(r",(?![^()]*\))")


class Grid(NamedTuple):
    """Buckets by two columns at once. `cells` gives each one's row and column."""

    down: "Buckets"
    across: "Buckets"
    cells: list[tuple[int, int]]


class Buckets(NamedTuple):
    """Cases in buckets, none empty. `bucket` gives each case's place in `labels`.

    position: each bucket's mean value of the column; NaN for text and for missing values.
    rivals: how many other features could have been chosen for the bands.
    """

    name: str
    labels: list[str]
    bucket: Ints
    position: Floats
    grid: Grid | None = None
    rivals: int = 0

    @property
    def looks(self) -> int:
        """The number of tests to correct for: these buckets, and the bands of the rivals."""
        return len(self.labels) + BANDS * self.rivals

    def members(self) -> list[Ints]:
        ends = np.bincount(self.bucket).cumsum()
        return np.split(np.argsort(self.bucket, kind="stable"), ends)[:-1]


class Group(NamedTuple):
    """One bucket's figures. `shrunk` and `clean_shrunk` are James–Stein estimates."""

    label: str
    position: float
    games: CaseTable
    value: Interval
    shrunk: float
    clean: float
    clean_shrunk: float

    @property
    def relative(self) -> Interval:
        return mean_interval(self.games.relative)


def main_feature(tables: Sequence[CaseTable], change: Floats | None = None) -> str | None:
    """The feature to make bands of: the problem's choice, or else the one that explains most.

    These are tried in turn: the `change` on the cases, these runs' relative scores, those of all
    runs, and the raw scores. If no feature explains any of them, the first that varies is used.
    """
    if bands := tables[-1].run.problem.bands:
        return bands.feature
    names = varying_features(tables)
    latest, stored = tables[-TELLING_RUNS:], tables[-1].pool.tables[-TELLING_RUNS:]

    def differences() -> Iterator[tuple[Sequence[CaseTable], list[Floats]]]:
        if change is not None:
            yield tables, [change]
        yield from ((some, [games.versus_best for games in some]) for some in (latest, stored))
        yield latest, [games.score for games in latest]

    for some, series in differences() if len(names) > 1 else ():
        cuts = [
            [by_value(n, games.feature(n), BANDS, BANDS).bucket for games in some] for n in names
        ]
        if (best := most_telling(series, cuts)) is not None:
            return names[best]
    return next(iter(names), None)


def buckets(
    tables: Sequence[CaseTable],
    by: str = BAND,
    not_outcome: bool = False,
    few: bool = False,
    change: Floats | None = None,
) -> Buckets:
    """Buckets for the cases of all the tables, one after another.

    by: a column, a formula or `band`, or two of them with a comma between. A column with more than
    50 values is cut at its quantiles. So is one with more than 5, where there is room for `few`.
    change: as `main_feature` takes it.
    """

    def by_one(subject: str, most: int, bins: int) -> Buckets:
        if subject.lower() == BAND:
            return _bands(tables, change)
        values = np.concatenate([games.computed(subject, not_outcome) for games in tables])
        with suppress(UserError):  # A formula is its own name.
            subject = tables[-1].resolve(subject)
        return by_value(subject, values, most, bins)

    subjects = [subject.strip() for subject in OUTER_COMMA.split(by)]
    if len(subjects) > 2 or not all(subjects):
        raise UserError(f"group by one column, or by two with a comma between, not by {by!r}")
    if len(subjects) == 2:
        return _crossed(by_one(subjects[0], BINS, BANDS), by_one(subjects[1], BANDS, BANDS))
    return by_one(subjects[0], BANDS, BANDS) if few else by_one(subjects[0], MOST_VALUES, BINS)


def groups(games: CaseTable, by: str = BAND) -> list[Group]:
    if not len(games):
        return []
    found = buckets([games], by)
    # The trend runs along the buckets' order, which suits skewed columns too.
    along = np.arange(len(found.labels)) if np.isfinite(found.position).all() else None
    shrunk = shrink_means(games.values, found.bucket, along).tolist()
    rates = shrink_rates(games.clean, found.bucket, along).tolist()
    parts = map(games.take, found.members())
    rows = zip(found.labels, found.position.tolist(), parts, shrunk, rates, strict=True)
    return [
        Group(label, at, part, mean_interval(part.values), mean, float(part.clean.mean()), rate)
        for label, at, part, mean, rate in rows
    ]


def _bands(tables: Sequence[CaseTable], change: Floats | None) -> Buckets:
    if (feature := main_feature(tables, change)) is None:
        bucket = np.zeros(sum(map(len, tables)), dtype=np.intp)
        return Buckets("", ["all"][: len(bucket)], bucket, np.full(min(len(bucket), 1), np.nan))
    values = np.concatenate([games.feature(feature) for games in tables])
    if bands := tables[-1].run.problem.bands:
        return _by_band(bands, values)
    rivals = len(varying_features(tables)) - 1
    return by_value(feature, values, BANDS, BANDS)._replace(rivals=rivals)


def _crossed(down: Buckets, across: Buckets) -> Buckets:
    used, bucket = np.unique(down.bucket * len(across.labels) + across.bucket, return_inverse=True)
    cells = [divmod(cell, len(across.labels)) for cell in used.tolist()]
    labels = [f"{down.labels[row]}, {across.labels[column]}" for row, column in cells]
    name, position = f"{down.name}, {across.name}", np.full(len(used), np.nan)
    return Buckets(name, labels, bucket, position, Grid(down, across, cells))


def _by_band(bands: Bands, values: Floats) -> Buckets:
    band = bands.of(values)
    used = np.flatnonzero(np.bincount(band))
    # A value between two bands widens the nearer one.
    labels = _spans([np.r_[values[band == k], bands.spans[int(k)]] for k in used])
    index = np.searchsorted(used, band)
    return Buckets(bands.feature, labels, index, np.bincount(index, values) / np.bincount(index))


def by_value(name: str, values: Column, most: int, bins: int) -> Buckets:
    """A bucket for each value, or `bins` of like size if there are more than `most` values."""
    levels, counts = np.unique(values, return_counts=True)
    level = np.searchsorted(levels, values)
    if is_text(values):
        labels = [text or "none" for text in levels.tolist()]
        return Buckets(name, labels, level, np.full(len(levels), np.nan))
    known = ~np.isnan(levels)
    bucket = np.arange(len(levels))
    if known.sum() > most:
        share = (counts.cumsum() - counts / 2) / counts[known].sum()
        bucket = np.unique(np.where(known, share * bins // 1, bins), return_inverse=True)[1]
    labels = _spans([levels[bucket == k] for k in range(bucket.max(initial=-1) + 1)])
    position = np.bincount(bucket, counts * levels) / np.bincount(bucket, counts)
    return Buckets(name, labels, bucket[level], position)


def _spans(parts: Sequence[Column]) -> list[str]:
    """A label for each part, with no more digits than it takes to tell their ends apart."""
    ends = [(part.min().item(), part.max().item()) for part in parts]
    distinct = {end for pair in ends for end in pair if not math.isnan(end)}
    fewest = 6 if all(low == high for low, high in ends) else 3
    for digits in range(fewest, 18):
        texts = {end: _rounded(end, digits) for end in distinct}
        if len(set(texts.values())) == len(texts):
            break
    labels = []
    for low, high in ((texts.get(low, "none"), texts.get(high, "none")) for low, high in ends):
        between = ".." if "-" in low + high else "-"
        labels.append(low if low == high else f"{low}{between}{high}")
    return labels


def _rounded(value: float, digits: int) -> str:
    if not math.isfinite(value):
        return str(value)
    return str(json_number(value if value == int(value) else float(f"{value:.{digits}g}")))
