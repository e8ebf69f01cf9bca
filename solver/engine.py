"""Python's side of the kernels: fills their record, and calls them."""

import mmap
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ahc022.solver import machine
from ahc022.solver.board import Ints, offsets_of
from ahc022.solver.kernels.state import DEGREES, LANES, MAX_SHORTLIST, STATE, TILE
from ahc022.solver.likelihood import chances
from ahc022.solver.params import Param, Settings, number
from ahc022.solver.rules import MAX_TEMPERATURE, Layout

_knob: Callable[..., Param[Any]] = partial(number, parts=("joint",))
POLICY = [
    _knob("leak", 0.002, 1e-4, 0.5, "share of its own term left in a message",
          tune=(3e-4, 0.01), log=True),
    _knob("negligible", 5e-4, 0, 0.01, "ignore exits with less than this share of a row's doubt"),
    _knob("slack", 0.6, 0.05, 1, "share of a tile's bound that is believed"),
    _knob("shortlist", 6, 1, MAX_SHORTLIST, "offsets whose nats are found exactly"),
    _knob("near", 0.8, 0, 1, "least promise on the shortlist, as a share of the best"),
    _knob("stay", 1.0, 0, 1, "below 1, skip propagation while a row's worth is this near the best"),
    _knob("bonus", 1.5, -5, 5, "log bonus for a half-settled row", tune=(0, 2.5)),
    _knob("bonus_at", 1.2, -5, 5, "log odds at which a row is half settled", tune=(-0.5, 2.5)),
    _knob("bonus_width", 2.0, 0.1, 10, "spread of the bonus, in log odds", tune=(1, 3.5)),
    _knob("bonus_unread", 0.15, -5, 5, "log bonus for an unread row", tune=(-0.2, 0.5)),
    _knob("cost_power", 1.75, 0, 5, "power of the cost in a row's worth", tune=(1, 2.6)),
    _knob("stop", 3.0, 0.1, 100, "leave a row below this nats per cost, times the total cost",
          tune=(1.5, 8), log=True),
    _knob("stop_slope", 2.0, 0, 100, "added to stop for each nat per doubt", tune=(0, 5)),
]  # fmt: skip


class Engine:
    """One record, set up for a layout. `g[name]` is a field of it."""

    def __init__(self, layout: Layout, settings: Settings) -> None:
        memory = np.frombuffer(mmap.mmap(-1, STATE.itemsize), STATE)  # zeroed and aligned
        self.g: Any = memory[0]
        self._address = memory.ctypes.data
        self._set_noise(layout.S)
        self.set_layout(layout)
        for param in POLICY:
            self.g[param.name] = settings[param]

    def call(self, kernel: str, *integers: int) -> int:
        return machine.function(kernel, len(integers))(self._address, *integers)

    def set_field(self, field: Ints) -> None:
        self.g["field"][: len(field), : len(field)] = field
        self.call("survey")

    def set_layout(self, layout: Layout) -> None:
        """The layout may change, but not its S."""
        g, L, self.layout = self.g, layout.L, layout
        offsets, costs = offsets_of(L)
        # Tiles are cut so that the cheapest offsets, -1 … 2 each way, share one.
        places, within = np.divmod(offsets + 1, TILE)
        first, across = places.min(), np.ptp(places) + 1
        slots = (places - first) @ (across, 1) * LANES + within @ (TILE, 1)
        starts = (first + np.indices((across, across)).reshape(2, -1, 1)) * TILE - 1
        g["L"], g["N"], g["tiles"] = L, layout.N, across**2
        g["cost"][: L * L], g["slot"][: L * L] = costs, slots
        g["offset_at"].flat[slots] = np.arange(L * L)
        g["thrift"][:] = 0
        g["thrift"].flat[slots] = 1 / costs
        g["best_thrift"] = g["thrift"].max(axis=1)
        y, x = (starts + np.array(layout.exits).T[:, None]) % L
        g["corner"][: across**2, : layout.N] = y * L + x
        lanes = np.indices((TILE, TILE)).reshape(2, 1, -1)
        y, x = (np.indices((L, L)).reshape(2, -1, 1) + lanes) % L
        g["patch_cell"][: L * L] = y * L + x

    def _set_noise(self, S: int) -> None:
        g, table = self.g, chances(S)
        g["chance"][:, :DEGREES] = table
        # Each clipped end is a bin of its own; up to S = 120 the others are about 0.6 S wide.
        width = min(max(round(0.6 * S), 1), -(-MAX_TEMPERATURE // (LANES - 2)))
        edges = [0, *range(1, MAX_TEMPERATURE, width), MAX_TEMPERATURE]
        in_bin = np.add.reduceat(table, edges).T
        g["in_bin"][:, : len(edges)] = in_bin
        g["bin_of"] = np.searchsorted(edges, np.arange(DEGREES), side="right") - 1
        g["bin_entropy"] = -(in_bin * np.log(in_bin)).sum(axis=1)
        # Each degree adds the root of its Fisher information to the level.
        steps = 2 * np.linalg.norm(np.diff(np.sqrt(in_bin), axis=0), axis=1)
        g["level"][1:] = steps.cumsum()
