"""Shapes a field by self-play.

Each rehearsed reading pulls on the cells that it might have read. The best field balances the
mean pull, the `force`, against the placement cost: a Poisson equation on the torus.
"""

import math
from collections.abc import Callable

import numpy as np

from ahc022.solver.board import Floats, Ints, neighbour_mean
from ahc022.solver.engine import Engine
from ahc022.solver.params import Settings
from ahc022.solver.rules import FIXED_COST, MAX_READINGS, MAX_TEMPERATURE, WRONG_FACTOR, Layout

PINNED_FROM = 250  # the S from which a good field reaches the top of the range
QUICK = {"stay": 0.9, "shortlist": 3, "near": 0.9, "slack": 0.45}  # rehearsals need not be perfect


class Stage(Engine):
    """An engine that plays against itself, with its own random truths and noise."""

    def __init__(self, layout: Layout, settings: Settings, seed: int) -> None:
        super().__init__(layout, settings)
        self.random = np.random.RandomState(seed)  # unlike Generator, the same in every numpy
        self.g["noise"] = np.rint(self.random.normal(0, layout.S, self.g["noise"].size))

    def rehearse(self, pulling: bool = False) -> int:
        """Play one game on the current field, and return the number of wrong answers."""
        g, N = self.g, self.layout.N
        g["truth"][:N] = self.random.permutation(N)
        g["pull"] = 0
        return self.call("rehearse", self.random.randint(g["noise"].size - MAX_READINGS), pulling)

    @property
    def cost(self) -> float:
        return self.g["placement"] + self.g["measurement"] + FIXED_COST


def quick(settings: Settings) -> Settings:
    return Settings({**settings.values, **QUICK})


class Design:
    """A surface, which is a field before rounding, and the force that holds it."""

    def __init__(self, stage: Stage, surface: Floats) -> None:
        self.stage, self.surface = stage, surface
        self.force = charges_of(surface)
        self.mean = surface  # over recent steps, which averages out their noise
        self.costs: list[float] = []

    @classmethod
    def of_charges(cls, stage: Stage, charges: Floats) -> "Design":
        """The shape that `charges` give, at a placement cost that suits the stage's S and N."""
        design = cls(stage, np.full(charges.shape, MAX_TEMPERATURE / 2))
        wanted = (15_000 + 5200 * stage.layout.S) * stage.layout.N / 80
        design.force = 1000 * (charges - charges.mean()) / abs(charges).sum()
        for attempt in range(6):
            design._settle(3 * len(charges))
            stage.set_field(rounded(design.surface))
            gain = math.sqrt(wanted / max(stage.g["placement"], 1))
            design.force *= min(gain, 1.3) if attempt else gain
        design._settle(3 * len(charges))
        design.mean = design.surface
        return design

    def improve(self, first_step: float, gain: float) -> None:
        """Rehearse once, and move the force towards `gain` times that game's pull."""
        stage, games = self.stage, len(self.costs)
        stage.set_field(rounded(self.surface))
        wrong = stage.rehearse(pulling=True)
        # Wrong answers are mostly luck, unless the readings ran out.
        self.costs.append(stage.cost / WRONG_FACTOR ** (wrong * (stage.g["count"] == MAX_READINGS)))
        pull = gain * self._square("pull")
        # A game that goes badly pulls without bound.
        pull *= min(1, 3 * abs(self.force).sum() / max(abs(pull).sum(), 1e-9))
        self.force = self.force + first_step / math.sqrt(1 + games / 20) * (pull - self.force)
        self._settle(len(pull) // 2)
        self.mean = self.mean + (self.surface - self.mean) * 6 / (games + 6)

    def recent_cost(self) -> float:
        return float(np.mean(self.costs[len(self.costs) * 2 // 3 :]))

    def _settle(self, sweeps: int) -> None:
        pinned = self.stage.layout.S >= PINNED_FROM
        self._square("force")[:] = self.force if pinned else self.force - self.force.mean()
        self._square("surface")[:] = self.surface
        self.stage.call("relax", sweeps, pinned)
        self.surface = self._square("surface").copy()

    def _square(self, name: str) -> Floats:
        return self.stage.g[name][: self.force.size].reshape(self.force.shape)


def charges_of(surface: Floats) -> Floats:
    """The force that holds a surface in place: the slope of its placement cost."""
    return 8 * (surface - neighbour_mean(surface))


def rounded(surface: Floats) -> Ints:
    return np.rint(surface).astype(np.int64).clip(0, MAX_TEMPERATURE)


def race(rivals: list[Design], games: int, play_round: Callable[[list[Design]], bool]) -> Design:
    """Successive halving on about `games` rehearsals in all. `play_round` improves each design
    that is left once, or returns False to end the race."""
    heats = math.ceil(math.log2(len(rivals))) + 1
    for _ in range(heats):
        on_time = all(play_round(rivals) for _ in range(games // heats // len(rivals)))
        if rivals[0].costs:
            rivals = sorted(rivals, key=Design.recent_cost)[: (len(rivals) + 1) // 2]
        if not on_time:
            break
    return rivals[0]
