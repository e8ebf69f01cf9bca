"""The solvers that `tuner_depends.py` tunes. Their best values follow the features of a case.

Tuners see the first CASES cases. Regret is measured on the others, against each one's best values.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from tuner_solvers import CASES, LIMIT, Range

ALL = 1000
Columns = Mapping[str, Any]
"""For each parameter, one value or an array with one for each case."""


class Sized:
    """`features` has an array for each name, and `best` each case's best score."""

    space: dict[str, Range | list[str]]
    start: dict[str, Any]
    features: dict[str, np.ndarray]
    best: np.ndarray | float = 1.0
    noise = 0.025

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.ease = self.rng.lognormal(0, 0.08, ALL)

    def quality(self, values: Columns) -> np.ndarray:
        raise NotImplementedError

    def seconds(self, values: Columns) -> np.ndarray:
        return np.full(ALL, 0.95 * LIMIT)

    def game(self, values: Columns, case: int) -> tuple[float, float]:
        seconds = self.seconds(values)[case] * self.rng.lognormal(0, 0.01)
        score = self.quality(values)[case] * self.ease[case] * self.rng.lognormal(0, self.noise)
        return (score, seconds) if seconds <= LIMIT else (np.nan, 1.01 * LIMIT)

    def regret(self, values: Columns) -> float:
        quality = np.where(self.seconds(values) <= LIMIT, self.quality(values), 0)
        return 1 - float((quality / self.best)[CASES:].mean())


class Powers(Sized):
    """Two temperatures, each best at a power of both features, unless `strength` is 0."""

    def __init__(self, seed: int, strength: float = 1) -> None:
        super().__init__(seed)
        rng = self.rng
        n, e = rng.integers(10, 61, ALL), np.exp(rng.uniform(-5.5, -2.5, ALL))
        self.features = {"N": n, "E": e}
        self.space = {"hot": Range(0.1, 1000.0, True), "cold": Range(0.001, 10.0, True)}
        self.start = {"hot": 30.0, "cold": 0.1}
        powers = strength * rng.uniform(0.6, 1.2, (2, 2)) * [[-2, 0.4], [0.8, -0.6]]
        logs = np.log([n / 30, e / 0.02])
        self.peaks = np.log([[10], [0.1]]) + rng.uniform(-1, 1, (2, 1)) + powers @ logs

    def quality(self, values: Columns) -> np.ndarray:
        hot, cold = np.log(values["hot"]) - self.peaks[0], np.log(values["cold"]) - self.peaks[1]
        return 1 / (1 + 0.011 * hot**2 + 0.008 * cold**2)


class Beam(Sized):
    """A beam whose time grows with its width and with N², and a weight that follows nothing."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        rng = self.rng
        self.features = {"N": rng.integers(10, 51, ALL), "M": rng.integers(2, 9, ALL)}
        self.space = {"width": Range(10, 20000, True), "weight": Range(0.0, 1.0)}
        self.start, self.peak = {"width": 50, "weight": 0.5}, rng.uniform(0.2, 0.8)
        self.cost = rng.uniform(2e-6, 6e-6) * self.features["N"] ** 2 * rng.uniform(0.95, 1, ALL)
        self.best = self.quality({"width": LIMIT / self.cost, "weight": self.peak})

    def seconds(self, values: Columns) -> np.ndarray:
        return self.cost * values["width"]

    def quality(self, values: Columns) -> np.ndarray:
        lost = 0.5 * values["width"] ** -0.3 + 0.1 * (values["weight"] - self.peak) ** 2
        return np.ones(ALL) - lost


class Scaling(Sized):
    """Four numbers and a choice, steep on one side, with slumps. Of twelve slopes, four count."""

    noise = 0.03

    def __init__(self, seed: int, strength: float = 1) -> None:
        super().__init__(seed)
        rng = self.rng
        n, m, d = rng.integers(20, 201, ALL), rng.integers(1, 11, ALL), rng.random(ALL)
        self.features = {"N": n, "M": m, "D": d.round(2)}
        self.space = {"t": Range(0.01, 100.0, True), "k": Range(1, 200, True)}
        self.space |= {"p": Range(0.0, 1.0), "q": Range(0.0, 1.0), "move": ["a", "b", "c"]}
        self.start = {"t": 1.0, "k": 10, "p": 0.5, "q": 0.5, "move": "a"}
        self.moves = dict(zip("abc", rng.permutation([1, 0.99, 0.97]), strict=True))
        slopes = strength * rng.uniform(0.7, 1.3, 4) * rng.choice([-1, 1], 4)
        n, m = np.log(n / 90), np.log(m / 4.5)
        moved = [1.5 * slopes[0] * n + slopes[1] * m, slopes[2] * n, 0.2 * slopes[3] * m, 0 * n]
        self.peaks = rng.uniform([-1, 2, 0.4, 0.2], [1, 3.3, 0.6, 0.8])[:, None] + moved

    def quality(self, values: Columns) -> np.ndarray:
        found = np.log(values["t"]), np.log(values["k"]), values["p"], values["q"]
        t, k, p, q = (x - peak for x, peak in zip(found, self.peaks, strict=True))
        lost = 0.04 * (np.exp(0.7 * t) - 1 - 0.7 * t) + 0.02 * (k - 0.3 * t) ** 2
        return np.vectorize(self.moves.get)(values["move"]) / (1 + lost + 0.3 * p**2 + 0.1 * q**2)

    def game(self, values: Columns, case: int) -> tuple[float, float]:
        score, seconds = super().game(values, case)
        return score * 0.85 ** self.rng.poisson(0.02), seconds


SIZED: dict[str, Callable[[int], Sized]] = {
    "powers": Powers,
    "no-powers": partial(Powers, strength=0),
    "sized-beam": Beam,
    # These had no part in the tuner's design.
    "scaling": Scaling,
    "no-scaling": partial(Scaling, strength=0),
}
