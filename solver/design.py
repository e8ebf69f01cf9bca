"""Shapes a field by self-play.

Each rehearsed reading pulls on the cells that it might have read. The best field balances the
mean pull, the `force`, against the placement cost: a Poisson equation on the torus.
"""

import math
from collections.abc import Callable

import numpy as np

from ahc022.solver.board import Floats, Ints, neighbour_mean
from ahc022.solver.kernels.state import Surface
from ahc022.solver.kernels.surface import relax
from ahc022.solver.luck import without_luck
from ahc022.solver.machine import compiled
from ahc022.solver.rules import MAX_TEMPERATURE
from ahc022.solver.selfplay import Result, SelfPlay

PINNED_FROM = 250  # the S from which a good field reaches the top of the range


class Design:
    """A surface, which is a field before rounding, and the force that holds it."""

    def __init__(self, player: SelfPlay, surface: Floats) -> None:
        self.player, self._record = player, Surface()
        self._record.L = len(surface)
        self.surface = self._record.height[: surface.size].reshape(surface.shape)
        self.surface[:] = surface
        self.force = charges_of(self.surface)
        self.mean = self.surface.copy()  # over recent steps, which averages out their noise
        self.results: list[Result] = []

    @classmethod
    def of_charges(cls, player: SelfPlay, charges: Floats) -> "Design":
        """The shape that `charges` give, at a placement cost that suits the player's S and N."""
        design = cls(player, np.full(charges.shape, MAX_TEMPERATURE / 2))
        wanted = (15_000 + 5200 * player.layout.S) * player.layout.N / 80
        design.force = 1000 * (charges - charges.mean()) / abs(charges).sum()
        for attempt in range(6):
            design._settle(3 * len(charges))
            placement = (design.surface * charges_of(design.surface)).sum() / 2
            gain = math.sqrt(wanted / max(placement, 1))
            design.force *= min(gain, 1.3) if attempt else gain
        design._settle(3 * len(charges))
        design.mean = design.surface.copy()
        return design

    def improve(self, first_step: float, gain: float) -> None:
        """Rehearse once, and move the force towards `gain` times that game's pull."""
        games = len(self.results)
        self.player.set_field(rounded(self.surface))
        self.results.append(self.player.play(pulling=True))
        pull = gain * self.player.pull
        # A game that goes badly pulls without bound.
        pull *= min(1, 3 * abs(self.force).sum() / max(abs(pull).sum(), 1e-9))
        self.force += first_step / math.sqrt(1 + games / 20) * (pull - self.force)
        self._settle(len(pull) // 2)
        self.mean += (self.surface - self.mean) * 6 / (games + 6)

    def _settle(self, sweeps: int) -> None:
        pinned = self.player.layout.S >= PINNED_FROM
        force = self.force if pinned else self.force - self.force.mean()
        self._record.force[: force.size] = force.ravel()
        compiled(relax)(self._record, sweeps, pinned)


def charges_of(surface: Floats) -> Floats:
    """The force that holds a surface in place: the slope of its placement cost."""
    return 8 * (surface - neighbour_mean(surface))


def rounded(surface: Floats) -> Ints:
    return np.rint(surface).astype(np.int64).clip(0, MAX_TEMPERATURE)


def recent_losses(designs: list[Design]) -> Floats:
    """Each design's mean loss over the later half of its games, without their luck or mishaps."""
    means = []
    for losses in without_luck([design.results for design in designs]):
        recent = losses[len(losses) // 2 :]
        means.append(np.minimum(recent, np.median(recent) + 0.04).mean())
    return np.array(means)


def race(rivals: list[Design], games: int, play_round: Callable[[list[Design]], bool]) -> Design:
    """Successive halving on about `games` rehearsals in all. `play_round` improves each design
    that is left once, or returns False to end the race."""
    left, heats = list(range(len(rivals))), math.ceil(math.log2(len(rivals))) + 1
    for _ in range(heats):
        designs = [rivals[k] for k in left]
        on_time = all(play_round(designs) for _ in range(games // heats // len(left)))
        if rivals[0].results:
            left = sorted(left, key=recent_losses(rivals).__getitem__)[: (len(left) + 1) // 2]
        if not on_time:
            break
    return rivals[left[0]]
