"""A word for each exit: four arm cells, each at one of four levels, round their checksum.

Words are picked greedily, to agree with the words that they overlap and to lie close to a hill
and to the cells already set. The other cells are then smoothed.
"""

import math
from itertools import product

import numpy as np

from ahc022.solver.board import Floats, Ints, neighbour_mean
from ahc022.solver.clock import Clock
from ahc022.solver.params import Settings, number
from ahc022.solver.patterns._classic import hill, stretched
from ahc022.solver.rules import Layout

PARTS = ("code",)
STEP = number(
    "code_step",
    8.0,
    0.1,
    333,
    "between levels, in units of √S",
    tune=(4, 14),
    log=True,
    parts=PARTS,
)
ARM = number("code_arm", 2, 1, 4, "cells from an exit to each arm", tune=(1, 4), parts=PARTS)
PULL = number(
    "code_pull",
    1.0,
    0,
    100,
    "weight of an adjacent set cell against the hill, when a word is picked",
    tune=(0.1, 10),
    log=True,
    parts=PARTS,
)

LEVELS = 4
WORDS = np.array([(sum(arms) % LEVELS, *arms) for arms in product(range(LEVELS), repeat=4)])
SMOOTHING_SWEEPS = 100
REACH = 3  # set cells pull on cells up to this many steps away
CLASH = 1e6  # outweighs any misfit


def make(layout: Layout, settings: Settings, clock: Clock) -> Ints:
    slope = hill(layout) * (LEVELS - 1)
    levels = write_words(layout, slope, settings[ARM], settings[PULL])
    free = levels < 0
    shape = np.where(free, slope, levels)
    for _ in range(SMOOTHING_SWEEPS):
        np.copyto(shape, neighbour_mean(shape), where=free)
    step = max(1, round(settings[STEP] * math.sqrt(layout.S)))
    return stretched(shape / (LEVELS - 1), step * (LEVELS - 1))


def write_words(layout: Layout, slope: Floats, arm: int, pull: float) -> Ints:
    """Each cell's level, or -1 where no word lies.

    On a crowded torus no unused word may fit. The exit then keeps the cells that are set, and
    takes the rest from a word that clashes least; a decoder tells it apart at other offsets.
    """
    L = layout.L
    cross = np.array([(0, 0), (-arm, 0), (0, -arm), (0, arm), (arm, 0)])
    around = np.array(list(product(range(-REACH, REACH + 1), repeat=2))).T
    nearness = pull / np.maximum((around**2).sum(axis=0), 1)
    levels = np.full((L, L), -1)
    # Each cell would like to be at wish / weight: the weighted mean of all that pulls on it.
    wish, weight = slope.copy(), np.ones((L, L))
    used = np.zeros(len(WORDS))
    for centre in layout.exits:
        ys, xs = ((centre + cross) % L).T
        known = levels[ys, xs]
        clashes = ((known != WORDS) & (known >= 0)).sum(axis=1) + used
        misfit = (WORDS - wish[ys, xs] / weight[ys, xs]) ** 2 @ weight[ys, xs]
        word = (CLASH * clashes + misfit).argmin()
        used[word] = 1
        for y, x, level in zip(ys, xs, WORDS[word], strict=True):
            if levels[y, x] < 0:
                levels[y, x] = level
                near = (around[0] + y) % L, (around[1] + x) % L
                wish[near] += nearness * level
                weight[near] += nearness
    return levels
