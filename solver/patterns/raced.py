"""The best of several learnt fields, found by rehearsals on the case's own exits.

It pays where the noise is high. There the best shape changes with L, N and S in jumps, and the
nearest entry of the atlas may lie on the wrong side of one.
"""

import numpy as np

from ahc022.solver import atlas
from ahc022.solver.board import Ints
from ahc022.solver.clock import Clock
from ahc022.solver.luck import LEAST_GAMES, without_luck
from ahc022.solver.params import Settings, number
from ahc022.solver.patterns.learnt import placings
from ahc022.solver.rules import Layout
from ahc022.solver.selfplay import Result, SelfPlay, deadline, quick

GAMES = number(
    "race_games", 100, 0, 100_000, "rehearsals up to N = 80; fewer above", parts=("raced",)
)
PLACINGS = 2  # of the nearest entry
HEAD_START = 0.002  # of the first rival, which is the best on average
HEATS = [(0.45, 0.008), (0.25, 0.004), (0.3, 0)]  # a share of the games, and how far behind is out
MISHAP = 0.05  # the most that one game's loss counts above its rival's median


def make(layout: Layout, settings: Settings, clock: Clock) -> Ints:
    nearest, *others = atlas.near(layout)
    rivals = placings(nearest, layout, PLACINGS) + [placings(f, layout, 1)[0] for f in others]
    player = SelfPlay(layout, quick(settings), seed=0)
    results: list[list[Result]] = [[] for _ in rivals]
    left, games = list(range(len(rivals))), settings[GAMES] * min(1, 80 / layout.N) ** 2
    for share, behind in HEATS:
        rounds = round(share * games / len(left))
        if games and not any(results):
            rounds = max(rounds, LEAST_GAMES // len(left) + 2)  # or the luck cannot be taken out
        for k in left * rounds:
            if len(left) == 1 or clock.past(deadline(layout)):
                return rivals[left[0]]
            player.set_field(rivals[k])
            results[k].append(player.play())
        if all(results):
            loss = [np.minimum(x, np.median(x) + MISHAP).mean() for x in without_luck(results)]
            loss[0] -= HEAD_START
            left.sort(key=loss.__getitem__)
            left = [k for k in left if loss[k] <= loss[left[0]] + behind]
    return rivals[left[0]]
