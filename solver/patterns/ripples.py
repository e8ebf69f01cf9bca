"""A field fitted to these very exits by self-play. It pays where the noise is low."""

import math

import numpy as np

from ahc022.solver.board import Ints, hub
from ahc022.solver.clock import Clock
from ahc022.solver.design import Design, Stage, quick, race, rounded
from ahc022.solver.params import Settings, number
from ahc022.solver.patterns import learnt
from ahc022.solver.rules import LIMITS, TIME_LIMIT, Layout
from ahc022.solver.shapes import shapes

PARTS = ("ripples",)
GAMES = number("games", 500, 0, 100_000, "rehearsals up to S = 25; fewer above", parts=PARTS)
STARTS = number("starts", 4, 1, 4, "starting shapes that race", tune=(1, 4), parts=PARTS)
STEP = number(
    "step", 0.15, 0.001, 1, "share of the first pull that enters the force",
    tune=(0.04, 0.4), log=True, parts=PARTS,
)  # fmt: skip
GAIN = number("gain", 1.3, 0.1, 5, "weight of pull against placement", tune=(1, 1.7), parts=PARTS)
RIVALS = ("two of each", "waves", "peak and pit")


def make(layout: Layout, settings: Settings, clock: Clock) -> Ints:
    stage = Stage(layout, quick(settings))
    stage.reseed(0)
    rivals = [Design(stage, learnt.make(layout, settings, clock).astype(float))]
    for name in RIVALS[: settings[STARTS] - 1]:
        charges = np.roll(shapes(layout.L)[name], hub(layout), (0, 1))
        rivals.append(Design.of_charges(stage, charges))
    # The real game needs more of the time as the noise grows.
    deadline = TIME_LIMIT - 1 - 1.8 * layout.S / LIMITS["S"][1]

    def play_round(designs: list[Design]) -> bool:
        if clock.past(deadline):
            return False
        for design in designs:
            design.improve(settings[STEP], settings[GAIN])
        return True

    games = int(settings[GAMES] / max(1, math.sqrt(layout.S / 25)))
    return rounded(race(rivals, games, play_round).mean)
