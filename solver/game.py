"""The game loop: layout → field → readings → answer."""

import numpy as np
from numpy.typing import ArrayLike

from ahc022.solver.board import Board, Ints
from ahc022.solver.clock import Clock
from ahc022.solver.decoders import Decoder
from ahc022.solver.errors import UserError
from ahc022.solver.rules import MAX_READINGS, MAX_TEMPERATURE, TIME_LIMIT, Judge, Layout
from ahc022.solver.settings import DECODER, PATTERN, part, resolve
from ahc022.solver.table import Table

LAST_READING = TIME_LIMIT - 0.5  # leaves time for the interpreter to start and to end


def play(layout: Layout, judge: Judge, table: Table = (), clock: Clock | None = None) -> None:
    """Play one game. With no clock, the result depends on the counts in the settings alone."""
    clock = clock or Clock()
    settings = resolve(layout, table)
    board = Board(layout, _legal(part(settings, PATTERN)(layout, settings, clock), layout.L))
    judge.place(board.field.tolist())
    decoder: Decoder = part(settings, DECODER)(board, settings)
    offsets = board.offsets.tolist()
    for _ in range(MAX_READINGS):
        if clock.past(LAST_READING) or (reading := decoder.choose()) is None:
            break
        wormhole, offset = reading
        decoder.observe(wormhole, offset, judge.read(wormhole, *offsets[offset]))
    judge.answer(decoder.answer())


def _legal(made: ArrayLike, L: int) -> Ints:
    """A pattern's field, rounded. The kernels trust its shape and range."""
    field = np.rint(np.asarray(made, float))
    if field.shape != (L, L):
        raise UserError(f"the pattern must return {L} × {L} numbers, not the shape {field.shape}")
    if not ((field >= 0) & (field <= MAX_TEMPERATURE)).all():
        raise UserError(
            f"the pattern's temperatures must be from 0 to {MAX_TEMPERATURE}, "
            f"not from {field.min():g} to {field.max():g}"
        )
    return field.astype(np.int64)
