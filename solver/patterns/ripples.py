"""Peaks and pits among the exits, fitted to them by self-play. It pays where the noise is low.

Self-play reshapes a peak but seldom moves it, so several starts race: the learnt field, and peaks
and pits at the two, three or more cells that serve the exits best. With one start, the learnt field
is only fitted to the exits, which still pays a little up to S = 256.
"""

import math

import numpy as np

from ahc022.solver.board import Floats, Ints
from ahc022.solver.clock import Clock
from ahc022.solver.design import Design, race, recent_losses, rounded
from ahc022.solver.params import Settings, number
from ahc022.solver.patterns import learnt
from ahc022.solver.rules import Layout
from ahc022.solver.selfplay import SelfPlay, deadline, quick

PARTS = ("ripples",)
GAMES = number(
    "games", 380, 0, 100_000, "rehearsals up to S = 25 and N = 80; fewer above", parts=PARTS
)
STARTS = number("starts", 4, 1, 8, "starting fields that race", tune=(1, 6), parts=PARTS)
STEP = number(
    "step", 0.35, 0.001, 1, "share of the first pull that enters the force",
    tune=(0.05, 0.5), log=True, parts=PARTS,
)  # fmt: skip
GAIN = number("gain", 1.25, 0.1, 5, "weight of pull against placement", tune=(1, 1.7), parts=PARTS)
RUNAWAY = 0.15  # a winner with this much more loss than the learnt field has run away
TONED_FROM, TONES = 70, 9  # the S from which the atlas is fitted to the true score; knots
SHARED = 0.25  # weight of the mean way to all hubs, against the way to the nearest


def make(layout: Layout, settings: Settings, clock: Clock) -> Ints:
    player = SelfPlay(layout, quick(settings), seed=0)
    start = learnt.make(layout, settings, clock)
    rivals = [Design(player, start.astype(float))]
    for count in range(2, settings[STARTS] + 1):
        rivals.append(Design.of_charges(player, peaks_and_pits(layout, count)))

    def play_round(designs: list[Design]) -> bool:
        if clock.past(deadline(layout)):
            return False
        for design in designs:
            design.improve(settings[STEP], settings[GAIN])
        return True

    effort = max(1, math.sqrt(layout.S / 25)) * max(1, (layout.N / 80) ** 2)  # of one rehearsal
    winner = race(rivals, int(settings[GAMES] / effort), play_round)
    if not winner.results or recent_losses([winner])[0] > rivals[0].results[0].loss + RUNAWAY:
        return start
    if winner is rivals[0] and layout.S >= TONED_FROM:
        return rounded(with_tones_of(start, winner.mean))
    return rounded(winner.mean)


def with_tones_of(start: Ints, surface: Floats) -> Floats:
    """The surface, less the part of its change from `start` that depends on the temperature alone.

    The atlas has that part from the true score, which knows better than the pull does.
    """
    knots = np.linspace(start.min(), start.max(), TONES)
    basis = np.array([np.interp(start, knots, one) for one in np.eye(TONES)]).reshape(TONES, -1)
    tones = np.linalg.lstsq(basis.T, (surface - start).ravel(), rcond=None)[0]
    return surface - np.interp(start, knots, tones)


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
