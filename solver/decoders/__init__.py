"""Decoders: ways to choose readings and to answer.

To add one, add a module that defines a class `Decoder`.
"""

from collections.abc import Callable
from typing import Protocol

from ahc022.solver.board import Board
from ahc022.solver.params import Settings
from ahc022.solver.parts import discover


class Decoder(Protocol):
    """Offsets are indices into `Board.offsets`."""

    def choose(self) -> tuple[int, int] | None:
        """The wormhole and offset to read next, or None to stop."""

    def observe(self, wormhole: int, offset: int, value: int) -> None: ...

    def answer(self) -> list[int]:
        """The exit of each wormhole. May be called at any moment of the game."""


DECODERS: dict[str, Callable[[Board, Settings], Decoder]] = discover(__name__, "Decoder")
