"""Peaks and pits among the exits, fitted to them by self-play. It pays where the noise is low.

Self-play reshapes a peak but seldom moves it, so several starts race: the learnt field, and peaks
and pits at the two, three or more cells that serve the exits best.
"""

import math

import numpy as np

from ahc022.solver.board import Floats, Ints
from ahc022.solver.clock import Clock
from ahc022.solver.design import Design, Stage, quick, race, rounded
from ahc022.solver.params import Settings, number
from ahc022.solver.patterns import learnt
from ahc022.solver.rules import LIMITS, TIME_LIMIT, Layout

PARTS = ("ripples",)
GAMES = number("games", 450, 0, 100_000, "rehearsals up to S = 25; fewer above", parts=PARTS)
STARTS = number("starts", 4, 1, 8, "starting fields that race", tune=(2, 6), parts=PARTS)
STEP = number(
    "step", 0.25, 0.001, 1, "share of the first pull that enters the force",
    tune=(0.05, 0.5), log=True, parts=PARTS,
)  # fmt: skip
GAIN = number("gain", 1.25, 0.1, 5, "weight of pull against placement", tune=(1, 1.7), parts=PARTS)
RUNAWAY = 1.15  # a winner this much dearer than the learnt field has run away
SHARED = 0.25  # weight of the mean way to all hubs, against the way to the nearest


def make(layout: Layout, settings: Settings, clock: Clock) -> Ints:
    stage = Stage(layout, quick(settings), seed=0)
    start = learnt.make(layout, settings, clock)
    rivals = [Design(stage, start.astype(float))]
    for count in range(2, settings[STARTS] + 1):
        rivals.append(Design.of_charges(stage, peaks_and_pits(layout, count)))
    # The real game needs more of the time as the noise grows.
    deadline = TIME_LIMIT - 1 - 1.8 * layout.S / LIMITS["S"][1]

    def play_round(designs: list[Design]) -> bool:
        if clock.past(deadline):
            return False
        for design in designs:
            design.improve(settings[STEP], settings[GAIN])
        return True

    winner = race(rivals, int(settings[GAMES] / max(1, math.sqrt(layout.S / 25))), play_round)
    if not winner.costs or winner.recent_cost() > RUNAWAY * rivals[0].costs[0]:
        return start
    return rounded(winner.mean)


def peaks_and_pits(layout: Layout, count: int) -> Floats:
    """Charges at `count` hubs, found by moving each in turn to its best cell (k-medians)."""
    way = learnt.remoteness(layout).reshape(layout.N, -1)
    total, found = way.sum(axis=0), []
    for first in total.argsort(kind="stable")[[0, len(total) // 20, len(total) // 5]]:
        hubs = [first]
        for _ in range(4 * count):
            others = hubs[1 - count :]
            nearest = np.minimum(way, way[:, others].min(axis=1, keepdims=True)).sum(axis=0)
            cost = (1 - SHARED) * nearest + SHARED * (total + total[others].sum()) / count
            hubs = [*others, cost.argmin()]
        found.append((cost.min(), hubs))
    hubs = min(found)[1]
    served = np.bincount(way[:, hubs].argmin(axis=1), minlength=count)
    charges = np.zeros(len(total))
    for rank, n in enumerate(np.argsort(-served, kind="stable")):
        charges[hubs[n]] += 1 if rank % 3 == 0 else -1
    return charges.reshape(layout.L, layout.L)
