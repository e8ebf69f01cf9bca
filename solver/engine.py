"""Python's side of the kernels: fills the tables of a `Game`."""

import numpy as np

from ahc022.solver.board import Ints, distances, offsets_of
from ahc022.solver.kernels.field import survey
from ahc022.solver.kernels.lanes import LANES
from ahc022.solver.kernels.state import DEGREES, TILE, Game, Noise, Torus
from ahc022.solver.likelihood import bin_chances, chances
from ahc022.solver.machine import compiled
from ahc022.solver.params import Settings
from ahc022.solver.rules import Layout

NO_OFFSET = 1e30  # the cost of an empty lane
LEAST_CHANCE = 1e-10  # of a bin, so that its square is still a normal float32
UNREACHED = 1e-7  # a bin with less chance than this is left out of a forecast


def set_up(game: Game, layout: Layout, settings: Settings) -> None:
    game.policy.fill(settings)
    set_noise(game.noise, layout.S)
    set_layout(game.torus, layout)


def set_field(game: Game, field: Ints) -> None:
    game.field.grid[: len(field), : len(field)] = field
    compiled(survey)(game)


def set_layout(torus: Torus, layout: Layout) -> None:
    """The field must be set again afterwards."""
    L, N, exits = layout.L, layout.N, np.array(layout.exits)
    offsets, costs = offsets_of(L)
    # Tiles are cut so that the cheapest offsets, -1 … 2 each way, share one.
    places, within = np.divmod(offsets + 1, TILE)
    first, across = places.min(), int(np.ptp(places)) + 1
    slots = (places - first) @ (across, 1) * LANES + within @ (TILE, 1)
    starts = (first + np.indices((across, across)).reshape(2, -1, 1)) * TILE - 1
    torus.L, torus.N, torus.tiles, torus.mean_cost = L, N, across**2, costs.mean()
    torus.cost[: L * L], torus.slot[: L * L] = costs, slots
    torus.offset_at.flat[slots] = np.arange(L * L)
    torus.cost_at[:] = NO_OFFSET
    torus.cost_at.flat[slots] = costs
    torus.least_cost = torus.cost_at.min(axis=1)
    y, x = (starts + exits.T[:, None]) % L
    torus.corner[: across**2, :N] = y * L + x
    lanes = np.indices((TILE, TILE)).reshape(2, 1, -1)
    y, x = (np.indices((L, L)).reshape(2, -1, 1) + lanes) % L
    torus.patch_cell[: L * L] = y * L + x
    # A peak's reach grows with the torus, and so does what counts as close.
    apart = distances(layout)[:, exits[:, 0], exits[:, 1]]
    torus.closeness[:N, :N] = (apart > 0) / (1 + apart / np.sqrt(L / 9)) ** 2


def set_noise(noise: Noise, S: int) -> None:
    noise.chance[:, :DEGREES] = chances(S)
    in_bin, noise.bin_of = bin_chances(S)
    in_bin, bins = np.maximum(in_bin, LEAST_CHANCE), in_bin.shape[1]
    noise.in_bin[:, :bins] = in_bin
    reached = in_bin > UNREACHED
    in_reach = np.logical_or.reduceat(reached, range(0, bins, LANES), axis=1)
    noise.blocks = in_reach @ (1 << np.arange(in_reach.shape[1]))
    noise.bin_entropy = -(reached * in_bin * np.log(in_bin)).sum(axis=1)
    # Each degree adds the root of its Fisher information to the level.
    steps = 2 * np.linalg.norm(np.diff(np.sqrt(in_bin), axis=0), axis=1)
    noise.level[1:] = steps.cumsum()
