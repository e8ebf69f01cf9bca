"""Check the statistics on simulated data with a known truth, with more repeats than the tests.

python benchmarks/calibration.py
"""

import numpy as np
from scipy.special import expit

from ahc022.tester.stats import Bools, Floats
from ahc022.tester.stats.bradley_terry import AVERAGE, ELO, rate
from ahc022.tester.stats.curves import fit_curves
from ahc022.tester.stats.paired import paired_difference
from ahc022.tester.stats.shrinkage import shrink_means
from ahc022.tester.stats.split import best_threshold

rng = np.random.default_rng(0)


def luck(shape: tuple[int, ...], failures: float) -> Floats:
    """A factor with mean 1 − failures: noise, a fifth lost for each wrong answer, and zeros."""
    factor = rng.lognormal(-(0.08**2) / 2, 0.08, shape) * 0.8 ** rng.poisson(0.15, shape)
    return factor * np.exp(0.15 * 0.2) * (rng.random(shape) >= failures)


def false_alarms(cases: int, looks: int, failures: tuple[float, float], trials: int) -> float:
    """How often any of `looks` intervals misses the true difference."""
    shape = trials, looks, cases // looks
    ease = rng.uniform(0.7, 1.3, shape)
    a, b = (ease * luck(shape, share) for share in failures)
    truth, misses = failures[0] - failures[1], 0
    for bands in zip(a, b, strict=True):
        found = (paired_difference(x, y, looks) for x, y in zip(*bands, strict=True))
        misses += any(not interval.low <= truth <= interval.high for interval in found)
    return misses / trials


def splits(cases: int, below: float, above: float, trials: int = 2000) -> tuple[float, float]:
    """How often a split is given, and how often its interval then holds that rule's true gain.

    B leads by `below` on the lowest 30% of one of four features, and by `above` on the rest.
    """
    grid = (np.arange(1000) + 0.5) / 1000
    lead, held = np.where(grid < 0.3, below, above), []
    for _ in range(trials):
        x = rng.random((4, cases))
        a, b = luck((2, cases), 0.01)
        found = best_threshold(x, b - a + np.where(x[0] < 0.3, below, above))
        if found and found.gain.low > 0:
            plays_b = (grid <= found.value) == found.b_below
            gain = np.mean(plays_b * (lead.mean() if found.feature else lead))
            held.append(found.gain.low <= gain - max(lead.mean(), 0) <= found.gain.high)
    return len(held) / trials, sum(held) / max(len(held), 1)


def shrunk_error(cases: int) -> float:
    """The squared error of the James–Stein estimates by S, as a share of the raw means'."""
    S, errors = np.arange(30), np.zeros(2)
    for _ in range(200):
        truth = 1.1 - 0.3 * (S / 30) ** 2 + rng.normal(0, 0.02, 30)
        bucket = np.r_[S, rng.integers(30, size=cases - 30)]
        values = truth[bucket] * luck((cases,), 0)
        raw = np.bincount(bucket, values) / np.bincount(bucket)
        errors += [np.sum((x - truth) ** 2) for x in (shrink_means(values, bucket, S), raw)]
    return float(errors[0] / errors[1])


def rating_coverage(played: Bools, spread: float, trials: int) -> float:
    """With Gumbel noise every pair follows the model, and pairs on a case are dependent."""
    run, case = np.nonzero(played)
    covered = []
    for _ in range(trials):
        theta = rng.normal(0, spread / ELO, len(played))
        found = rate(run, case, theta[run] + rng.gumbel(size=len(run)), len(played))
        truth = AVERAGE + ELO * (theta - theta.mean())
        covered.append((found.low <= truth) & (truth <= found.high))
    return float(np.mean(covered))


def asymmetric_share(x: Floats, c: float, curves: int = 3000) -> float:
    """Of the curves that had enough data to be tested."""
    curve, at = np.repeat(np.arange(curves), len(x)), np.tile(x, curves)
    found = fit_curves(curve, at, rng.random(len(at)) < expit(1.2 * at) ** c, curves)
    return float(np.mean(found.c[np.isfinite(found.drop)] != 1))


def main() -> None:
    print("compare: how often a 95% interval misses, overall and in any of five bands")
    for name, failures in (("one solver twice", (0.01, 0.01)), ("only B fails, 2%", (0, 0.02))):
        for cases in (30, 100, 600):
            overall, bands = (false_alarms(cases, looks, failures, 8000) for looks in (1, 5))
            print(f"  {name}, {cases:3} cases: {overall:.1%}  {bands:.1%}")

    print("compare --split: how often it gives one, and how often its interval is then right")
    for leads in ((0, 0), (0, 0.15), (-0.05, 0.05), (-0.15, 0.15)):
        for cases in (30, 100, 600):
            given, right = splits(cases, *leads)
            print(f"  B leads by {leads}, {cases:3} cases: {given:.1%}  {right:.1%}")

    print("show: squared error of the shrunk means by S, against the raw ones")
    for cases in (30, 100, 600, 3000):
        print(f"  {cases:4} cases: {shrunk_error(cases):.0%}")

    print("rate: how often a 95% interval covers the true rating")
    offset = np.arange(200) - np.linspace(0, 140, 10)[:, None]
    halves = np.repeat([np.arange(100) < 53, np.arange(100) >= 48], 5, axis=0)
    for name, played, spread, trials in (
        ("2 runs, 30 cases", np.ones((2, 30), bool), 170, 600),
        ("30 runs, 100 cases", np.ones((30, 100), bool), 170, 100),
        ("10 runs, each on a sliding 60 of 200 cases", (offset >= 0) & (offset < 60), 170, 200),
        ("two sets of 5 runs, linked by 5 cases", halves, 170, 300),
        ("10 runs far apart, 30 cases", np.ones((10, 30), bool), 700, 200),
        ("30 runs farther apart, 100 cases", np.ones((30, 100), bool), 900, 100),
        ("200 runs, 100 cases", np.ones((200, 100), bool), 170, 50),
        ("200 runs far apart, 30 cases", np.ones((200, 30), bool), 700, 50),
    ):
        print(f"  {name}: {rating_coverage(played, spread, trials):.1%}")

    print("curves: how often c is kept, when it is truly 1 and when it is 0.3")
    for name, x in (
        ("a case, 60 runs", np.linspace(-4, 4, 60)),
        ("a case, 200 runs", np.linspace(-4, 4, 200)),
        ("a run, 600 cases", np.repeat(4 - np.log(np.arange(1, 31) ** 2), 20)),
    ):
        print(f"  {name}: {asymmetric_share(x, 1):.1%}  {asymmetric_share(x, 0.3):.1%}")


if __name__ == "__main__":
    main()
