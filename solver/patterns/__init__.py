"""Patterns: ways to choose the field. To add one, add a module that defines `make`."""

from collections.abc import Callable

from ahc022.solver.board import Ints
from ahc022.solver.clock import Clock
from ahc022.solver.params import Settings
from ahc022.solver.parts import discover
from ahc022.solver.rules import Layout

PATTERNS: dict[str, Callable[[Layout, Settings, Clock], Ints]] = discover(__name__, "make")
