"""The solvers that `tuner_games.py` tunes. Only numpy is imported, as the peers import this too.

Each seed gives a solver of the same kind with another optimum. A score is relative already, and a
failed game is NaN. Regret is how far the true mean score of some values lies below the optimum's.
"""

import math
import subprocess
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

CASES, LIMIT = 60, 2.0
Values = Mapping[str, Any]


class Range(NamedTuple):
    """Of integers, if the ends are."""

    low: float
    high: float
    log: bool = False

    @property
    def whole(self) -> bool:
        return isinstance(self.low, int)

    def place(self, value: float) -> float:
        scale = math.log if self.log else float
        return (scale(value) - scale(self.low)) / (scale(self.high) - scale(self.low))


UNIT = Range(0.0, 1.0)


class Solver:
    """A score for each case, under skewed noise. Cases differ in ease and in their optimum."""

    space: dict[str, Range | list[str]]
    start: dict[str, Any]
    best: dict[str, Any]

    def __init__(self, seed: int, noise: float, numbers: int) -> None:
        self.rng = rng = np.random.default_rng(seed)
        self.noise, self.games = noise, 0
        self.ease = rng.lognormal(0, 0.08, CASES)
        shifts = rng.normal(0, 0.05, (CASES // 2, numbers))
        self.shifts = np.vstack([shifts, -shifts])
        self.space = {f"p{k}": UNIT for k in range(numbers)}
        self.start = dict.fromkeys(self.space, 0.5)

    def quality(self, values: Values) -> np.ndarray:
        """The score on each case, before ease and noise."""
        raise NotImplementedError

    def place(self, values: Values) -> np.ndarray:
        ranges = ((name, r) for name, r in self.space.items() if isinstance(r, Range))
        return np.array([r.place(values[name]) for name, r in ranges])

    def named(self, place: np.ndarray) -> dict[str, Any]:
        return dict(zip(self.space, place.tolist(), strict=False))

    def play(self, values: Values, cases: Sequence[int]) -> np.ndarray:
        self.games += len(cases)
        return (self.quality(values or self.start) * self.ease)[list(cases)] * self.luck(cases)

    def game(self, values: Values, case: int) -> tuple[float, float]:
        """The score and the seconds. A game that took longer than LIMIT has timed out."""
        return float(self.play(values, [case])[0]), 0.95 * LIMIT

    def luck(self, cases: Sequence[int]) -> np.ndarray:
        n = len(cases)
        return self.rng.lognormal(0, self.noise, n) * 0.8 ** self.rng.poisson(self.noise, n)

    def mean(self, values: Values) -> float:
        return float(np.nan_to_num(self.quality(values or self.start)).mean())

    def regret(self, values: Values) -> float:
        return 1 - self.mean(values) / self.mean(self._polished())

    def _polished(self) -> dict[str, Any]:
        """`best` is the optimum but for the cases' shifts, so climb from there."""
        best = dict(self.best)
        for step in (0.03, 0.03, 0.01, 0.01, 0.003, 0.003, 0.001):
            for name in (name for name, r in self.space.items() if r is UNIT):
                near = (min(1, max(0, best[name] + k * step)) for k in (0, -1, 1))
                best = max((best | {name: value} for value in near), key=self.mean)
        return best


class Bell(Solver):
    WEIGHTS = np.array([1, 0.6, 0.3, 0.1])

    def __init__(self, seed: int, noise: float) -> None:
        super().__init__(seed, noise, 4)
        self.peak = self.rng.integers(3, 18, 4) / 20
        self.best = self.named(self.peak)

    def quality(self, values: Values) -> np.ndarray:
        return np.exp(-((self.place(values) - self.peak - self.shifts) ** 2) @ self.WEIGHTS)


class Mixed(Bell):
    """The bell with a log scale, an integer and a choice. It crashes in a tenth of the space."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed, 0.05)
        self.modes = dict(zip("xyz", self.rng.permutation([1, 0.95, 0.8]), strict=True))
        self.space |= {"p1": Range(0.01, 100.0, True), "p2": Range(0, 20), "mode": list("xyz")}
        self.start |= {"p1": 1.0, "p2": 10, "mode": "x"}
        self.best |= {"p1": 10 ** (4 * self.peak[1] - 2), "p2": round(20 * self.peak[2])}
        self.best["mode"] = max(self.modes, key=self.modes.__getitem__)

    def quality(self, values: Values) -> np.ndarray:
        alive = 1 if values["p3"] < 0.9 else np.nan
        return super().quality(values) * self.modes[values["mode"]] * alive


class Lopsided(Solver):
    """Flat on one side of each optimum and steep on the other, as an annealer's temperature is.

    Neighbouring parameters are mixed, and a quarter of the parameters do nothing.
    """

    def __init__(self, seed: int, numbers: int, far: bool = False) -> None:
        super().__init__(seed, 0.03, numbers)
        rng = self.rng
        self.peak = rng.uniform(0.2, 0.8, numbers)
        self.weights = 0.02 * 0.6 ** np.arange(numbers)
        self.mix = 5 * (np.eye(numbers) + 0.4 * np.eye(numbers, k=-1))
        self.mix *= rng.choice([-1, 1], numbers)
        self.mix[numbers - round(numbers / 4) :] = 0
        self.best = self.named(self.peak)
        if far:
            self.start = self.named(np.where(self.peak > 0.5, 0.02, 0.98))

    def quality(self, values: Values) -> np.ndarray:
        z = (self.place(values) - self.peak - self.shifts) @ self.mix
        return 1 / (1 + (np.exp(z) - 1 - z) @ self.weights)


class Integers(Solver):
    """Four small integers and two choices. The best of two integers depends on the first choice."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed, 0.04, 4)
        rng, highs = self.rng, np.array([3, 4, 6, 8])
        self.space = {f"p{k}": Range(1, high) for k, high in enumerate(highs.tolist())}
        self.start = self.named((highs + 1) // 2) | {"move": "a", "order": "u"}
        self.space |= {"move": list("abcd"), "order": list("uvw")}
        self.moves = dict(zip("abcd", rng.permutation([1, 0.99, 0.97, 0.9]), strict=True))
        self.orders = dict(zip("uvw", rng.permutation([1, 0.993, 0.98]), strict=True))
        shared = rng.integers(1, highs[:2] + 1)
        self.peaks = {move: np.append(shared, rng.integers(1, highs[2:] + 1)) for move in "abcd"}
        move = max(self.moves, key=self.moves.__getitem__)
        order = max(self.orders, key=self.orders.__getitem__)
        self.best = self.named(self.peaks[move]) | {"move": move, "order": order}

    def quality(self, values: Values) -> np.ndarray:
        ratios = np.array([values[f"p{k}"] for k in range(4)]) / self.peaks[values["move"]]
        loss = (np.log(ratios) - self.shifts) ** 2 @ [0.03, 0.02, 0.05, 0.03]
        return np.exp(-loss) * self.moves[values["move"]] * self.orders[values["order"]]


class Peaks(Solver):
    """Four peaks over three parameters. The start is on the second highest."""

    HEIGHTS = np.array([0.2, 0.16, 0.13, 0.1])

    def __init__(self, seed: int) -> None:
        super().__init__(seed, 0.03, 3)
        while True:
            self.peaks = self.rng.uniform(0.1, 0.9, (4, 3))
            apart = np.linalg.norm(self.peaks[:, None] - self.peaks, axis=2) + np.eye(4)
            if apart.min() > 0.45:
                break
        self.best, self.start = self.named(self.peaks[0]), self.named(self.peaks[1].round(2))

    def quality(self, values: Values) -> np.ndarray:
        offsets = (self.place(values) - self.shifts / 2)[:, None] - self.peaks
        return 0.8 + (self.HEIGHTS * np.exp(-(offsets**2).sum(axis=2) / (2 * 0.2**2))).max(axis=1)


class Valley(Solver):
    """Fifteen weights of an evaluation function. What counts is six mixtures of them, each with a
    sharp optimum. Some cases are three times as noisy as others, and there are no slumps.
    """

    def __init__(self, seed: int) -> None:
        super().__init__(seed, 0.02, 15)
        rng = self.rng
        self.peak = rng.uniform(0.1, 0.9, 15)
        self.mix = rng.normal(0, 1, (15, 6)) * (rng.random((15, 6)) < 0.3)
        self.noises = self.noise * rng.uniform(0.5, 1.5, CASES)
        self.best = self.named(self.peak)

    def quality(self, values: Values) -> np.ndarray:
        z = (self.place(values) - self.peak - self.shifts) @ self.mix
        return 1 - 0.03 * (np.hypot(z, 0.15) - 0.15) @ 0.7 ** np.arange(6)

    def luck(self, cases: Sequence[int]) -> np.ndarray:
        return self.rng.lognormal(0, self.noises[list(cases)])


class TimeLimit(Solver):
    """A beam search with two parameters. Both raise the score, until cases run out of time."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed, 0.02, 2)
        self.space = {"width": Range(10, 5000, True), "depth": Range(1, 12)}
        self.start = {"width": 50, "depth": 3}
        self.most_work = self.rng.uniform(2000, 8000) * self.rng.uniform(1, 3, CASES)
        widths = np.geomspace(10, 5000, 600).round().tolist()
        every = ({"width": width, "depth": depth} for width in widths for depth in range(1, 13))
        self.best = max(every, key=self.mean)

    def quality(self, values: Values) -> np.ndarray:
        width, depth = values["width"], values["depth"]
        score = 1 - 0.5 * width**-0.3 - 0.15 / depth
        return np.where(width * depth <= self.most_work, score, np.nan)

    def game(self, values: Values, case: int) -> tuple[float, float]:
        share = values["width"] * values["depth"] / self.most_work[case]
        seconds = min(1, share * self.rng.lognormal(0, 0.01)) if share <= 1 else 1.01
        return float(self.play(values, [case])[0]), LIMIT * seconds


class Crash(TimeLimit):
    """The same beam, but it crashes past that size, and its time gives no warning."""

    game = Solver.game


class Deadline(Solver):
    """A beam with a start-up time, a costly choice and two free numbers. Its time varies by 2%."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed, 0.025, 2)
        rng = self.rng
        self.peak, self.start_up = rng.uniform(0.2, 0.8, 2), rng.uniform(0.05, 0.3, CASES)
        self.cost = rng.uniform(0.5e-3, 2e-3) * rng.integers(20, 41, CASES) ** 2 / 900
        self.space |= {"width": Range(10, 3000), "look": Range(0, 4), "eval": ["rough", "fine"]}
        self.start |= {"width": 100, "look": 1, "eval": "rough"}
        every = (
            self.named(self.peak) | {"width": width, "look": look, "eval": kind}
            for width in np.geomspace(10, 3000, 300).round().tolist()
            for look in range(5)
            for kind in self.space["eval"]
        )
        self.best = max(every, key=self.mean)

    def seconds(self, values: Values) -> np.ndarray:
        work = values["width"] * 1.3 ** values["look"] * (1.8 if values["eval"] == "fine" else 1)
        return self.start_up + self.cost * work

    def quality(self, values: Values) -> np.ndarray:
        free = (self.place(values)[:2] - self.peak - self.shifts) ** 2 @ [0.2, 0.05]
        gain = 0.02 * (values["eval"] == "fine") - 0.04 * 0.55 ** values["look"]
        return 1 - 0.35 * values["width"] ** -0.25 + gain - free

    def play(self, values: Values, cases: Sequence[int]) -> np.ndarray:
        values = values or self.start
        self.took = self.seconds(values)[list(cases)] * self.rng.lognormal(0, 0.02, len(cases))
        return np.where(self.took <= LIMIT, super().play(values, cases), np.nan)

    def game(self, values: Values, case: int) -> tuple[float, float]:
        return float(self.play(values, [case])[0]), min(self.took[0], 1.01 * LIMIT)

    def mean(self, values: Values) -> float:
        room = np.log(LIMIT / self.seconds(values or self.start)) / 0.02
        in_time = [(1 + math.erf(x / 2**0.5)) / 2 for x in room]
        return float(self.quality(values or self.start) @ in_time) / CASES


class Memory(Solver):
    """Three free numbers, and a pool that crashes the solver once it outgrows an array."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed, 0.03, 3)
        self.peak = self.rng.uniform(0.2, 0.8, 3)
        self.room = self.rng.uniform(1500, 6000) / self.rng.choice([1, 1.5, 2, 3], CASES)
        self.space["pool"], self.start["pool"] = Range(50, 4000), 200
        self.best = self.named(self.peak) | {"pool": int(self.room.min())}

    def quality(self, values: Values) -> np.ndarray:
        free = (self.place(values)[:3] - self.peak - self.shifts) ** 2 @ [0.2, 0.1, 0.03]
        score = 0.85 + 0.02 * math.log(values["pool"]) - free
        return np.where(values["pool"] <= self.room, score, np.nan)


class Operators(Solver):
    """Three choices and three integers. Each kind of kick has its own best length and period."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed, 0.03, 3)
        rng = self.rng
        self.space = {"length": Range(1, 10), "period": Range(1, 6), "tries": Range(1, 5)}
        self.start = {"length": 4, "period": 3, "tries": 2, "kick": "a", "start": "a", "tie": "a"}
        gaps = {"kick": [0, 0.015, 0.03], "start": [0, 0.005, 0.02, 0.06], "tie": [0, 0.004]}
        self.gaps = {
            name: dict(zip("abcd", rng.permutation(each), strict=False))
            for name, each in gaps.items()
        }
        self.space |= {name: list(each) for name, each in self.gaps.items()}
        tries = rng.integers(1, 6)
        self.peaks = {kick: np.append(rng.integers(1, [11, 7]), tries) for kick in "abc"}
        choices = {name: min(each, key=each.__getitem__) for name, each in self.gaps.items()}
        self.best = self.named(self.peaks[choices["kick"]]) | choices

    def quality(self, values: Values) -> np.ndarray:
        off = np.array([values[name] for name in ("length", "period", "tries")])
        off = (off - self.peaks[values["kick"]]) / [9, 5, 4] - self.shifts
        lost = sum(each[values[name]] for name, each in self.gaps.items())
        return 1 - lost - (np.hypot(off, 0.3) - 0.3) @ [0.12, 0.06, 0.05]


class Bend(Solver):
    """Five numbers and a switch. The best of one number bends with another, and a third counts only
    when the switch is on, which pays only if that number is near its best.
    """

    def __init__(self, seed: int) -> None:
        super().__init__(seed, 0.025, 5)
        self.peak = self.rng.uniform(0.2, 0.8, 5)
        self.best = self.named(self.peak) | {"kick": "on"}
        self.space["kick"], self.start["kick"] = ["off", "on"], "off"

    def quality(self, values: Values) -> np.ndarray:
        a, b, c, d, e = (self.place(values) - self.peak - self.shifts).T
        kick = 0.015 - 0.3 * c**2 if values["kick"] == "on" else 0
        return np.exp(kick - 0.1 * a**2 - 0.5 * (b - 2 * a**2) ** 2 - 0.04 * abs(d) - 0.3 * e**4)


class Annealer(Solver):
    """`tuner_annealer.cpp`, built as ./annealer. Its optimum is unknown, so its regret is how far
    its tours fall short of an estimate of the shortest, on cases that no tuner sees.
    """

    UNSEEN = range(1000, 1500)

    def __init__(self, seed: int) -> None:
        self.rng, self.games = np.random.default_rng(seed), 0
        self.space = {
            "hot": Range(0.003, 3.0, True),
            "cold": Range(0.0001, 0.1, True),
            "near": Range(2, 40, True),
            "move": UNIT,
            "longest": Range(1, 10),
            "cooling": ["geometric", "linear", "inverse"],
        }
        self.start = dict(zip(self.space, [0.5, 0.001, 15, 0.2, 3, "geometric"], strict=True))
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(Path.cwd() / "annealer", stdin=pipe, stdout=pipe, text=True)

    def play(self, values: Values, cases: Sequence[int]) -> np.ndarray:
        self.games += len(cases)
        return np.array([self._game(values, case, self.rng.integers(2**62)) for case in cases])

    def regret(self, values: Values) -> float:
        return 1 - float(np.mean([self._game(values, case, case) for case in self.UNSEEN]))

    def _game(self, values: Values, case: int, seed: int) -> float:
        assert self.process.stdin and self.process.stdout
        words = [(values or self.start)[name] for name in self.space]
        print(case, seed, *words, file=self.process.stdin, flush=True)
        return float(self.process.stdout.readline())


SOLVERS: dict[str, Callable[[int], Solver]] = {
    "bell": partial(Bell, noise=0.03),
    "noisy-bell": partial(Bell, noise=0.1),
    "lopsided-4": partial(Lopsided, numbers=4),
    "lopsided-10": partial(Lopsided, numbers=10),
    "far-start": partial(Lopsided, numbers=6, far=True),
    "mixed": Mixed,
    "integers": Integers,
    "peaks": Peaks,
    "annealer": Annealer,
    "time-limit": TimeLimit,
    "crash": Crash,
    "memory": Memory,
    "valley-15": Valley,
    "bend": Bend,
    # These had no part in the tuner's design.
    "deadline": Deadline,
    "operators": Operators,
}
