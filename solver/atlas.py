"""Fields learnt ahead over many layouts.

They are kept for a few values of L and of the load, which is the S that would cost as much at
N = 80. `scripts/train_atlas.py` rebuilds them.
"""

import io
import math
from collections.abc import Mapping

import numpy as np

from ahc022.solver.board import Ints
from ahc022.solver.parts import read_file
from ahc022.solver.rules import Layout

FILE = "tables/atlas.npz"
SIDES = (10, 12, 15, 18, 22, 27, 33, 40, 47)
LOADS = tuple(k * k for k in (*range(1, 16), *range(16, 33, 2)))
USUAL_N, N_POWER = 80, 0.75


def look_up(layout: Layout) -> Ints:
    """The nearest learnt field, cut or stretched to the layout's L."""
    return resized(entry(_by_nearness(SIDES, layout.L)[0], _loads(layout)[0]), layout.L)


def near(layout: Layout) -> list[Ints]:
    """That field, and then the different ones at the two next loads and at the next side."""
    sides, loads = _by_nearness(SIDES, layout.L), _loads(layout)
    keys = [*((sides[0], load) for load in loads[:3]), (sides[1], loads[0])]
    fields = (resized(entry(*key), layout.L) for key in keys)
    return list({field.tobytes(): field for field in fields}.values())


def entry(side: int, load: int) -> Ints:
    with np.load(io.BytesIO(read_file(FILE))) as atlas:
        return atlas[f"L{side}"][LOADS.index(load)].cumsum(axis=0).cumsum(axis=1)


def resized(field: Ints, L: int) -> Ints:
    return _resize_rows(_resize_rows(field, L).T, L).T


def pack(fields: Mapping[tuple[int, int], Ints]) -> bytes:
    """The file for fields by side and load. Their mixed differences are small, so pack well."""
    file, steps = io.BytesIO(), {}
    for side in SIDES:
        stack = np.stack([fields[side, load] for load in LOADS])
        steps[f"L{side}"] = np.diff(np.diff(stack, axis=1, prepend=0), prepend=0).astype(np.int16)
    np.savez_compressed(file, **steps)  # type: ignore[arg-type]
    return file.getvalue()


def _loads(layout: Layout) -> list[int]:
    return _by_nearness(LOADS, layout.S * (layout.N / USUAL_N) ** N_POWER)


def _by_nearness(anchors: tuple[int, ...], value: float) -> list[int]:
    return sorted(anchors, key=lambda anchor: abs(math.log(anchor / value)))


def _resize_rows(field: Ints, L: int) -> Ints:
    """Repeat or drop the rows that differ least from their neighbours."""
    while len(field) != L:
        rough = (field - np.roll(field, 1, 0)) ** 2 + (field - np.roll(field, 1, 1)) ** 2
        row = int(rough.sum(axis=1).argmin())
        field = np.insert(field, row, field[row], 0) if len(field) < L else np.delete(field, row, 0)
    return field
