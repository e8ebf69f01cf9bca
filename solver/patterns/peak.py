"""One soft peak at the hub, shaped by self-play."""

import math

import numpy as np

from ahc022.solver.board import Ints, hub
from ahc022.solver.clock import Clock
from ahc022.solver.design import Design, Stage
from ahc022.solver.engine import Engine
from ahc022.solver.params import Settings, number
from ahc022.solver.rules import Layout

GAMES = number("games", 30, 0, 10_000, "rehearsals that shape the field")


def make(layout: Layout, settings: Settings, clock: Clock) -> Ints:
    engine = Engine(layout, settings)
    force = np.zeros((layout.L, layout.L))
    force[0, 0] = 1000
    if layout.S >= 729:
        force[:3, :3], force[0, 0], force[-1, 0], force[0, -1] = 500, 3000, -1000, -1000
    design, stage = Design(engine, np.roll(force, hub(layout), (0, 1))), Stage(engine)
    design.scale_to((15000 + 5200 * layout.S) * layout.N / 80)
    for game in range(settings[GAMES]):
        if clock.past(2.0):
            break
        stage.rehearse(pulling=True)
        design.follow(design.pull(), 0.15 / math.sqrt(1 + game / 15))
    return design.field
