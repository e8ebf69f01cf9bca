"""The race's test on simulated solvers with a known truth: false verdicts, speed and traps.

python benchmarks/race.py

The fixed test is `compare`: a two-sided Student's test at 5%, for which both solvers play a number
of cases that is chosen beforehand. It gets the fewest cases that give it the race's power, averaged
over the same true differences. Like the race, it is not told which of them is the true one.
The unit of a difference is the smallest that it finds four times in five with 100 cases.
"""

from collections.abc import Callable

import numpy as np
from scipy import optimize, stats

from ahc022.tester.stats import Floats, Ints
from ahc022.tester.stats.sequential import SequentialTest

Shape = tuple[int, int]
rng = np.random.default_rng(0)
NOISE = 0.03  # of one case's difference in relative score
SIZES = np.arange(2, 21) / 4  # 0.5 to 5 units
CHUNK = 1_000_000


def race(draw: Callable[[Shape], Floats], planned: int, races: int) -> tuple[Ints, Ints, Floats]:
    """Each race's verdict and number of cases, and the ends of its interval."""
    test, rows, parts = SequentialTest(planned), min(races, CHUNK // planned), []
    for _ in range(races // rows):
        course = test.course(draw((rows, planned)))
        end = np.arange(rows), course.over.argmax(axis=1)
        ends = np.column_stack([course.low[end], course.high[end]])
        parts.append((course.sign[end], end[1] + 1, ends))
    sign, cases, ends = map(np.concatenate, zip(*parts, strict=True))
    return sign, cases, ends


def fixed_power(effect: float, cases: Floats | float) -> Floats:
    """`effect` is in standard deviations of one case."""
    critical = stats.t.ppf(0.975, cases - 1)
    return np.nan_to_num(stats.nct.sf(critical, cases - 1, effect * np.sqrt(cases)), nan=1)


UNIT = optimize.brentq(lambda effect: fixed_power(effect, 100) - 0.8, 0.1, 1)


def skewed(shape: Shape) -> Floats:
    return 1 - 0.02 * rng.lognormal(0, 1, shape).clip(max=50)


def failing(shape: Shape) -> Floats:
    return rng.normal(1, 0.02, shape) * (rng.random(shape) > 0.02)


def drifting(shape: Shape) -> Floats:
    """The machine slows, wanders and jumps. Each game is played at its own moment."""
    games = shape[0], 2 * shape[1]
    steps = rng.normal(-2e-4, 0.002, games) + rng.normal(0, 0.05, games) * (
        rng.random(games) < 0.02
    )
    pairs = (np.exp(steps.cumsum(axis=1)) * skewed(games)).reshape(*shape, 2)
    return (pairs[..., 0] - pairs[..., 1]) * (-1) ** np.arange(shape[1])


def twice(solver: Callable[[Shape], Floats]) -> Callable[[Shape], Floats]:
    return lambda shape: solver(shape) - solver(shape)


def normal(mean: float, noise: float = NOISE) -> Callable[[Shape], Floats]:
    return lambda shape: rng.normal(mean, noise, shape)


IDENTICAL = {
    "normal noise": normal(0),
    "skewed noise": twice(skewed),
    "2% failures": twice(failing),
    "drift, with skewed noise": drifting,
    "drift and failures": lambda shape: drifting(shape) + twice(failing)(shape),
    "two possible scores": twice(lambda shape: rng.integers(2, size=shape).astype(float)),
    "always one step apart": lambda shape: rng.choice([-1.0, 1.0], shape),
    "noise as large as the score": normal(0, 1),
}


def false_verdicts() -> None:
    horizons = (10, 30, 100, 1000)
    print(f"Identical solvers: races with a verdict (mean cases), of {horizons} planned")
    for name, draw in IDENTICAL.items():
        found = (race(draw, planned, 40_000 if planned < 1000 else 10_000) for planned in horizons)
        cells = (f"{np.mean(sign != 0):6.1%} ({cases.mean():3.0f})" for sign, cases, _ in found)
        print(f"  {name:28}", *cells)


def speed(planned: int, noise: float, races: int) -> None:
    print(
        f"\n{planned} planned, noise {noise:.1%}. True difference: cases, power, interval's misses"
    )
    power, cases = np.zeros((2, 2, len(SIZES)))
    for k, size in enumerate(SIZES):
        cells = []
        for side, direction in enumerate((-1, 1)):
            truth = direction * size * UNIT * noise
            sign, played, ends = race(normal(truth, noise), planned, races)
            power[side, k], cases[side, k] = np.mean(sign == direction), played.mean()
            missed = np.mean((ends[:, 0] > truth) | (ends[:, 1] < truth))
            cells.append(f"{direction * size:+5.1f}: {played.mean():5.1f} {power[side, k]:5.0%}")
            cells.append(f"{missed:5.1%}  ")
        if size in (0.5, 1, 2, 3, 5):
            print(" ", *cells, f"compare on all: {fixed_power(size * UNIT, planned):.0%}")
    counts = np.arange(2.0, planned + 1)
    fixed = np.array([fixed_power(size * UNIT, counts) for size in SIZES])
    even = np.r_[0.5, np.ones(len(SIZES) - 2), 0.5]
    for spread, weights in (("evenly", even), ("evenly in log", even / SIZES)):
        weights = weights / weights.sum()
        equal = np.interp(power.mean(axis=0) @ weights, weights @ fixed, counts)
        worse, better = cases @ weights
        print(
            f"  Spread {spread}: {(worse + better) / 2:.1f} cases against {equal:.0f} fixed, "
            f"{(worse + better) / 2 / equal:.2f}× (worse {worse / equal:.2f}×, "
            f"better {better / equal:.2f}×)"
        )


def rare(usual: float, noise: float, share: float, then: float) -> Callable[[Shape], Floats]:
    return lambda shape: np.where(rng.random(shape) < share, then, rng.normal(usual, noise, shape))


TRAPS = {
    "loses 10% ± 3%": normal(-0.1),
    "loses 10% ± 3%, and fails on 10%": rare(-0.1, NOISE, 0.1, -1),
    "gains 0.5%, but fails on 10%": rare(0.005, 0.002, 0.1, -1),
    "gains 0.5%, but fails on 5%": rare(0.005, 0.002, 0.05, -1),
    "gains 0.5%, but fails on 2%": rare(0.005, 0.002, 0.02, -1),
    "gains 10% on 10%, same elsewhere": rare(0, 0, 0.1, 0.1),
    "gains 10% on 3%, same elsewhere": rare(0, 0, 0.03, 0.1),
}


def traps(planned: int) -> None:
    print(f"\n{planned} planned cases: better, worse, mean cases; then compare on all of them")
    for name, draw in TRAPS.items():
        sign, cases, _ = race(draw, planned, 10_000)
        all_cases = draw((4000, planned))
        margin = stats.t.ppf(0.975, planned - 1) * stats.sem(all_cases, axis=1)
        mean = all_cases.mean(axis=1)
        print(
            f"  {name:34}{np.mean(sign > 0):5.0%}{np.mean(sign < 0):5.0%}{cases.mean():5.0f};"
            f"{np.mean(mean > margin):5.0%}{np.mean(mean < -margin):5.0%}"
        )


if __name__ == "__main__":
    false_verdicts()
    for planned, races in ((100, 10_000), (200, 4000), (1000, 1000)):
        for noise in (NOISE, NOISE / 10):
            speed(planned, noise, races)
    for planned in (100, 400):
        traps(planned)
