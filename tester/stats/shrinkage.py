"""What is the true figure for a small bucket? James–Stein shrinkage.

x: the n raw means.  v: the sampling variance of each.  M: the trend, a weighted least-squares
polynomial with p coefficients (p = 1 is the common mean).

    estimate = M + k · (x − M),    k = max(0, 1 − v · (n − p − 2) / Σ (x − M)²)

That is the rule for equal variances. It amounts to k = τ² / (τ² + v) with τ² the true scatter
about the trend, chosen so that Σ (x − M)² / (τ² + v) = n − p − 2. Solving the same equation with
each bucket's own v shrinks the noisy buckets most, and gives the rule above when all are equal.
"""

import numpy as np
from numpy.typing import ArrayLike

from ahc022.tester.stats import Floats

FEWEST_BUCKETS = 4
BUCKETS_PER_COEFFICIENT = 4
MOST_COEFFICIENTS = 4
# A bucket's own variance is steadied with this many degrees of freedom of the pooled one.
POOLED_WEIGHT = 4


def shrink(means: ArrayLike, variances: ArrayLike, along: ArrayLike | None = None) -> Floats:
    """James–Stein estimates of noisy `means`; fewer than four are returned as they are.

    They move towards their common mean or, given each one's position `along` an axis, towards a
    smooth trend on it. Applied to the means of trials, this corrects the winner's curse.
    """
    x = np.asarray(means, dtype=float)
    n = len(x)
    v = np.broadcast_to(np.asarray(variances, dtype=float), n)
    if n < FEWEST_BUCKETS or not v.any():
        return x.copy()
    basis = np.ones((n, 1))
    if along is not None:
        p = min(MOST_COEFFICIENTS, 1 + (n - 1) // BUCKETS_PER_COEFFICIENT)
        position = np.asarray(along, dtype=float)
        basis = np.vander((position - position.mean()) / (np.ptp(position) or 1), p)
    freedom = n - basis.shape[1] - 2

    # Σ (x − M)² / (τ² + v) falls as τ² grows, so bisect on the logarithm of τ².
    high = float(x.var() * n / freedom + v.max())
    low = high * 1e-14
    for _ in range(40):
        scatter = np.sqrt(low * high)
        root = (scatter + v) ** -0.5
        trend = basis @ np.linalg.lstsq(basis * root[:, None], x * root, rcond=None)[0]
        if np.sum(((x - trend) * root) ** 2) > freedom:
            low = scatter
        else:
            high = scatter
    return trend + scatter / (scatter + v) * (x - trend)


def shrink_means(values: ArrayLike, buckets: ArrayLike, along: ArrayLike | None = None) -> Floats:
    """The shrunk mean of `values` in each bucket. `buckets` numbers them 0 … n − 1, none empty."""
    y, bucket = np.asarray(values, dtype=float), np.asarray(buckets)
    sizes = np.bincount(bucket)
    means = np.bincount(bucket, y) / sizes
    squares = np.bincount(bucket, (y - means[bucket]) ** 2)
    if len(y) > len(sizes):
        pooled = squares.sum() / (len(y) - len(sizes))
    else:  # One case to a bucket: the steps between neighbours are all there is to go on.
        pooled = np.mean(np.diff(means) ** 2) / 2 if len(y) > 1 else 0.0
    variances = (squares + POOLED_WEIGHT * pooled) / (sizes - 1 + POOLED_WEIGHT) / sizes
    return np.clip(shrink(means, variances, along), y.min(), y.max())


def shrink_rates(events: ArrayLike, buckets: ArrayLike, along: ArrayLike | None = None) -> Floats:
    """The shrunk share of true `events` in each bucket: over T trials, v = M(1 − M)/T."""
    y, bucket = np.asarray(events, dtype=float), np.asarray(buckets)
    trials = np.bincount(bucket)
    rates = np.bincount(bucket, y) / trials
    return np.clip(shrink(rates, y.mean() * (1 - y.mean()) / trials, along), 0, 1)
