"""The race's test on simulated solvers with a known truth: a contest, false verdicts and traps.

python benchmarks/race.py
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import stats

from ahc022.tester.stats import Floats, Ints
from ahc022.tester.stats.sequential import SequentialTest

Shape = tuple[int, int]
rng = np.random.default_rng(0)
NOISE = 0.03  # of one case's difference in relative score
CHUNK = 1_000_000


class Races(NamedTuple):
    """Each one's first and last verdict, the cases before each, and its mean at the end."""

    first: Ints
    first_cases: Ints
    last: Ints
    cases: Ints
    mean: Floats


def race(differences: Floats) -> Races:
    """A row for each race. As in `Race`, a winner plays on to the last case."""
    rows, planned = np.arange(len(differences)), differences.shape[1]
    course = SequentialTest(planned).course(differences)
    stop = course.over.argmax(axis=1)
    first = course.sign[rows, stop]
    end = np.where(first > 0, planned - 1, stop)
    return Races(first, stop + 1, course.sign[rows, end], end + 1, course.mean[rows, end])


def many(draw: Callable[[Shape], Floats], planned: int, races: int) -> Races:
    rows = min(races, CHUNK // planned)
    parts = [race(draw((rows, planned))) for _ in range(races // rows)]
    return Races(*map(np.concatenate, zip(*parts, strict=True)))


def contest(raced: bool, contests: int, changes: int = 25, planned: int = 100) -> Floats:
    """Games for each change, and the share of the possible gain that is kept.

    A change is kept if it has played every case and its mean is better. Its stored scores, luck
    and all, are then what the next changes play against. Both ways get the same changes and luck.
    """
    luck, shape = np.random.default_rng(1), (contests, planned)
    stored, games, kept, possible = luck.normal(0, NOISE / 2**0.5, shape), 0.0, 0.0, 0.0
    for _ in range(changes):
        size = np.exp(luck.uniform(np.log(0.0017), np.log(0.068), contests))
        truth = np.where(luck.random(contests) < 1 / 3, size, -size)
        noise = luck.normal(0, NOISE / 2**0.5, shape)
        differences = luck.permuted(truth[:, None] + noise - stored, axis=1)
        cases = race(differences).cases if raced else np.full(contests, planned)
        keep = (cases == planned) & (differences.mean(axis=1) > 0)
        stored[keep] = noise[keep]
        games += cases.mean() / changes
        kept, possible = kept + truth[keep].sum(), possible + truth[truth > 0].sum()
    return np.array([games, kept / possible])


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
    print(f"\nEqual solvers: races with any verdict (mean cases), of {horizons} planned")
    for name, draw in IDENTICAL.items():
        found = (many(draw, planned, 40_000 if planned < 1000 else 10_000) for planned in horizons)
        cells = (f"{np.mean(each.first != 0):6.1%} ({each.cases.mean():3.0f})" for each in found)
        print(f"  {name:28}", *cells)


def rare(usual: float, noise: float, share: float, then: float) -> Callable[[Shape], Floats]:
    return lambda shape: np.where(rng.random(shape) < share, then, rng.normal(usual, noise, shape))


CHANGES = {
    **{f"{size:+.0%} ± 3%": normal(size) for size in (-0.1, -0.03, -0.01, 0.01, 0.03)},
    "-10% ± 3%, and fails on 10%": rare(-0.1, NOISE, 0.1, -1),
    "+0.5%, but fails on 10%": rare(0.005, 0.002, 0.1, -1),
    "+0.5%, but fails on 5%": rare(0.005, 0.002, 0.05, -1),
    "+0.5%, but fails on 2%": rare(0.005, 0.002, 0.02, -1),
    "+10% on 10%, same elsewhere": rare(0, 0, 0.1, 0.1),
    "+10% on 3%, same elsewhere": rare(0, 0, 0.03, 0.1),
}


def changes(planned: int) -> None:
    print(f"\n{planned} planned: cases to the first word, and in all; better at first; better and")
    print("worse at last; then better and worse by `compare` on all the cases")
    for name, draw in CHANGES.items():
        found, all_cases = many(draw, planned, 10_000), draw((4000, planned))
        margin = stats.t.ppf(0.975, planned - 1) * stats.sem(all_cases, axis=1)
        mean = all_cases.mean(axis=1)
        shares = found.first > 0, found.last > 0, found.last < 0, mean > margin, mean < -margin
        counts = f"{found.first_cases.mean():4.0f}{found.cases.mean():4.0f}"
        print(f"  {name:30}{counts}", *(f"{share.mean():5.0%}" for share in shares))


if __name__ == "__main__":
    for contests in (300, 3000):
        for way in ("a plain run", "the race"):
            games, share = contest(way == "the race", contests)
            print(
                f"{contests} contests, {way}: {games:.1f} games a change, {share:.1%} of the gain"
            )
    false_verdicts()
    changes(100)
