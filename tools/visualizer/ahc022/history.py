"""What a solver could have known at each step: the joint decoder's beliefs, given its readings.

Step t is the moment after t readings. The decoder sees every reading, and is asked for its beliefs
at the key steps. Between those, a reading updates the row of its own wormhole alone.

A page gets each wormhole's row at the steps where it changed. A chance p is one byte, the level
255 · arcsin √p / (π/2), which is finest near 0 and 1. Each row is stored as its difference from the
row before, modulo 256, and all the rows of a wormhole come together.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ahc022.solver import likelihood, machine
from ahc022.solver.board import Board, Floats, Ints
from ahc022.solver.decoders.joint import Decoder
from ahc022.solver.settings import resolve
from ahc022.tester.problems.ahc022.own_solver import compile_notice

KEY_STEPS = 1000
IDLE_BITS = 0.001

Levels = NDArray[np.uint8]


class BeliefHistory(NamedTuple):
    """uncertainty[t]: the sum of the wormholes' entropies, in bits.

    idle: the steps whose reading bought almost nothing.
    steps[i]: the steps at which `rows` has a row for wormhole i.
    """

    uncertainty: Floats
    idle: Ints
    steps: list[Ints]
    rows: Levels


def trace(board: Board, readings: Ints) -> BeliefHistory:
    """Replay readings, each a row (wormhole, y, x, value)."""
    with compile_notice():
        machine.load()
    (L, N, S, _), count = board.layout, len(readings)
    index_of = np.empty((L, L), int)
    index_of[*board.offsets.T] = range(L * L)
    wormholes, ys, xs, values = readings.T
    offsets = index_of[ys, xs]
    temperatures = board.seen.T[offsets]
    chances = likelihood.chances(S)[values[:, None], temperatures]

    decoder = Decoder(board, resolve(board.layout))
    stride = math.ceil(count / KEY_STEPS)
    now = np.full((N, N), 1 / N)
    kept = _levels(now).astype(np.int16)
    keys = [(0, _entropy(now).sum(), np.arange(N), _levels(now))]
    before, after = np.empty((2, count, N))
    for k, reading in enumerate(np.stack([wormholes, offsets, values], 1).tolist()):
        decoder.observe(*reading)
        row = now[reading[0]]
        before[k] = row
        likelihood.update(row, chances[k])
        after[k] = row / row.sum()
        row[:] = after[k]
        if (count - 1 - k) % stride == 0:
            now = np.array(decoder.beliefs(), float)
            # A key step keeps the rows that were read, or that moved by more than one level.
            levels = _levels(now)
            moved = abs(levels - kept).max(axis=1) > 1
            moved[wormholes[max(0, k + 1 - stride) : k + 1]] = True
            kept[moved] = levels[moved]
            keys.append((k + 1, _entropy(now).sum(), np.flatnonzero(moved), levels[moved]))

    key_steps, key_bits, key_wormholes, key_rows = map(list, zip(*keys, strict=True))
    between = np.setdiff1d(np.arange(count), np.subtract(key_steps, 1))
    steps, rows = _pack(
        N,
        np.concatenate([*key_wormholes, wormholes[between]]),
        np.concatenate([np.repeat(key_steps, list(map(len, key_rows))), between + 1]),
        np.concatenate([*key_rows, _levels(after[between])]),
    )
    entropy = _entropy(before)
    drift = np.concatenate([[0], np.cumsum(_entropy(after) - entropy)])
    last_key = np.searchsorted(key_steps, np.arange(count + 1), "right") - 1
    uncertainty = drift + (key_bits - drift[key_steps])[last_key]
    hoped = np.minimum(entropy, _capacity(before, temperatures, S))
    gained = (after * (_log2(after) - _log2(before))).sum(axis=1)
    idle = np.flatnonzero(np.maximum(hoped, gained) < IDLE_BITS) + 1
    return BeliefHistory(uncertainty.clip(0), idle, steps, rows)


def _pack(N: int, wormholes: Ints, steps: Ints, rows: Levels) -> tuple[list[Ints], Levels]:
    order = np.lexsort((steps, wormholes))
    starts = np.searchsorted(wormholes[order], range(1, N))
    zero = np.zeros((1, N), np.uint8)
    differences = [np.diff(own, axis=0, prepend=zero) for own in np.split(rows[order], starts)]
    return np.split(steps[order], starts), np.concatenate(differences)


def _levels(chances: Floats) -> Levels:
    angles = np.arcsin(np.sqrt(chances.clip(0, 1), dtype=np.float32))
    return np.rint(angles * (510 / np.pi)).astype(np.uint8)


def _log2(chances: Floats) -> Floats:
    return np.log2(np.maximum(chances, 1e-30))


def _entropy(rows: Floats) -> Floats:
    return -(rows * _log2(rows)).sum(axis=1)


def _capacity(rows: Floats, temperatures: Ints, S: int) -> Floats:
    """½ log₂(1 + variance / S²): the most that a reading can be expected to tell."""
    mean = (rows * temperatures).sum(axis=1, keepdims=True)
    return np.log2(1 + (rows * (temperatures - mean) ** 2).sum(axis=1) / S**2) / 2
