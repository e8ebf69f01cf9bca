"""The game loop: layout → field → readings → answer."""

from ahc022.solver.board import Board
from ahc022.solver.clock import Clock
from ahc022.solver.decoders import DECODERS
from ahc022.solver.patterns import PATTERNS
from ahc022.solver.rules import MAX_READINGS, TIME_LIMIT, Judge, Layout
from ahc022.solver.settings import DECODER, PATTERN, resolve
from ahc022.solver.table import Table

LAST_READING = TIME_LIMIT - 0.5  # leaves time for the interpreter to start and to end


def play(layout: Layout, judge: Judge, table: Table = (), clock: Clock | None = None) -> None:
    """Play one game. With no clock, the result depends on the counts in the settings alone."""
    clock = clock or Clock()
    settings = resolve(layout, table)
    board = Board(layout, PATTERNS[settings[PATTERN]](layout, settings, clock))
    judge.place(board.field.tolist())
    decoder = DECODERS[settings[DECODER]](board, settings)
    offsets = board.offsets.tolist()
    for _ in range(MAX_READINGS):
        if clock.past(LAST_READING) or (reading := decoder.choose()) is None:
            break
        wormhole, offset = reading
        decoder.observe(wormhole, offset, judge.read(wormhole, *offsets[offset]))
    judge.answer(decoder.answer())
