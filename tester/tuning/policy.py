"""The slopes to play with, where failures and not the score's peak hold a parameter back.

A beam scores more the wider it is, on every case. Its best width still follows the case, since a
large case times out first. So those slopes come from the hazards, by optimising the mean worth.
"""

import math
from itertools import compress

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_ndtr

from ahc022.tester.stats import Bools, Floats
from ahc022.tester.tuning.model import SurrogateModel

MOST_CASES = 100
NUDGE, STEPS = 1e-6, 60
LEAST_LOAD = 0.05
SMALLEST_SLOPE = 0.003
WORTH_A_SLOPE = 0.02
"""A slope must gain this share of one game's standard deviation."""


def along_the_edge(model: SurrogateModel, point: Floats, sparing: bool = False) -> Floats:
    """Set the model's slopes, and give the point that suits them, found from the given one.

    If `sparing`, each slope that gains next to nothing stays as the score's peak has it.
    """
    edges, cube = model.edges, model.cube
    if not (model.z.size and (numbers := _loading(model, point))):
        model.play_with(model.peaks, point)
        return point
    cases = model.cases[:: math.ceil(len(model.cases) / MOST_CASES)]
    plain = np.column_stack([point, model.peaks])  # a policy: a point, and slopes beside it

    def losses(policies: Floats) -> Floats:
        played = model.on_cases(policies[..., 0], cases, policies[..., 1:])
        played = np.broadcast_to(played, (len(policies), len(cases), len(point)))
        centred = (played - model.z[cases] @ model.peaks.T).reshape(-1, len(point))
        loss = -model.height(centred).reshape(len(policies), -1)
        for hazard in edges:  # this is the chance where that is small, and still slopes beyond
            loss -= hazard.cost * log_ndtr(-hazard.risks(played, cases))
        return loss.mean(axis=1)

    def best(start: Floats, free: Bools) -> tuple[Floats, float]:
        def cost(entries: Floats) -> tuple[float, Floats]:
            policies = np.tile(start, (len(entries) + 1, 1, 1))
            policies[:, free] = entries + NUDGE * np.eye(len(entries) + 1, len(entries), -1)
            each = losses(policies)
            return each[0], (each[1:] - each[0]) / NUDGE

        bounds = [(0, 1 - NUDGE) if column == 0 else (-1, 1) for column in free.nonzero()[1]]
        found = minimize(cost, start[free], jac=True, bounds=bounds, options={"maxiter": STEPS})
        policy = start.copy()
        policy[free] = found.x
        return policy, found.fun

    free = np.zeros(plain.shape, bool)
    free[numbers] = True
    policy = np.where(free, np.column_stack([point, model.slopes]), plain)
    policy, loss = best(policy, free)
    free[:, 1:] &= abs(policy - plain)[:, 1:] > SMALLEST_SLOPE
    policy, loss = best(np.where(free, policy, plain), free)
    sloped = [(row, column) for row, column in np.argwhere(free).tolist() if column]
    for entry in sorted(sloped, key=lambda entry: abs(policy - plain)[entry]) if sparing else ():
        fewer = free.copy()
        fewer[entry] = False
        other, other_loss = best(np.where(fewer, policy, plain), fewer)
        if other_loss < loss + WORTH_A_SLOPE * math.sqrt(model.game_variance):
            free, policy, loss = fewer, other, other_loss
    point = next(iter(cube.legal(policy[None, :, 0])), point)
    model.play_with(policy[:, 1:], point)
    return point


def _loading(model: SurrogateModel, point: Floats) -> list[int]:
    """The columns that move a load by more than a small share of what the strongest one does."""
    numbers = [column for column in model.cube.movable if not np.isnan(point[column])]
    steps, found = 0.1 * np.eye(len(point))[numbers], np.zeros(len(numbers), bool)
    for hazard in model.edges if numbers else ():
        below, above = (
            hazard.load.at((point + way).clip(0, np.maximum(1, point)), model.cases[:1])[0]
            for way in (-steps, steps)
        )
        found |= abs(above - below) > LEAST_LOAD * abs(above - below).max()
    return list(compress(numbers, found))
