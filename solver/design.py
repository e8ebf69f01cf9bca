"""Shapes a field by self-play.

Each rehearsed reading pulls on the cells that it might have read. The best field balances the
mean pull, the `force`, against the placement cost: a Poisson equation on the torus.
"""

import math
from typing import NamedTuple

import numpy as np

from ahc022.solver.board import Floats, Ints
from ahc022.solver.engine import Engine
from ahc022.solver.rules import FIXED_COST, MAX_READINGS, MAX_TEMPERATURE, WRONG_FACTOR


class Rehearsal(NamedTuple):
    cost: float
    wrong: int
    readings: int


class Stage:
    """Plays rehearsals on an engine's field, with its own random truths and noise."""

    def __init__(self, engine: Engine, seed: int = 0) -> None:
        self.engine = engine
        self.random = np.random.RandomState(seed)  # unlike Generator, the same in every numpy
        noise = engine.g["noise"]
        noise[:] = np.rint(self.random.normal(0, engine.layout.S, noise.size))

    def rehearse(self, pulling: bool = False) -> Rehearsal:
        g, N = self.engine.g, self.engine.layout.N
        g["truth"][:N] = self.random.permutation(N)
        g["pull"][:] = 0
        first_noise = self.random.randint(g["noise"].size - MAX_READINGS)
        wrong = self.engine.call("rehearse", first_noise, pulling)
        return Rehearsal(g["placement"] + g["measurement"] + FIXED_COST, wrong, g["count"])


class Design:
    """A force, and the field that balances it."""

    def __init__(self, engine: Engine, force: Floats) -> None:
        self.engine, self.force = engine, force
        self.surface = np.full(force.shape, MAX_TEMPERATURE / 2)
        self.settle(4 * len(force))

    @property
    def field(self) -> Ints:
        return np.rint(self.surface).astype(np.int64).clip(0, MAX_TEMPERATURE)

    def settle(self, sweeps: int) -> None:
        """Move the surface towards balance with the force, and put it on the engine."""
        g, cells = self.engine.g, self.force.size
        g["force"][:cells] = (self.force - self.force.mean()).ravel()
        g["surface"][:cells] = self.surface.ravel()
        self.engine.call("relax", sweeps)
        self.surface = g["surface"][:cells].reshape(self.force.shape).copy()
        self.engine.set_field(self.field)
        self.placement = float(g["placement"])

    def scale_to(self, placement: float) -> None:
        for attempt in range(6):
            gain = math.sqrt(placement / max(self.placement, 1))
            self.force = self.force * (min(gain, 1.3) if attempt else gain)
            self.settle(2 * len(self.force))

    def follow(self, pull: Floats, step: float) -> None:
        """Average a pull into the force. A game that went badly pulls without bound, so cap it."""
        pull = pull - pull.mean()
        size, most = np.abs(pull).sum(), 3 * np.abs(self.force - self.force.mean()).sum()
        self.force = self.force + step * (pull * min(1, most / max(size, 1e-9)) - self.force)
        self.settle(len(self.force) // 2)

    def pull(self) -> Floats:
        return self.engine.g["pull"][: self.force.size].reshape(self.force.shape)


def loss(game: Rehearsal) -> float:
    """The cost, with wrong answers priced in."""
    return game.cost / WRONG_FACTOR**game.wrong
