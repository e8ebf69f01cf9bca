"""A two-way table, as `--by N,D` asks for."""

from collections.abc import Sequence

from ahc022.tester.analysis.groups import Grid
from ahc022.tester.views.table import Cell, Row, table
from ahc022.tester.views.text import MISSING, Figure, Line


def grid_table(grid: Grid, figures: Sequence[Figure], counts: Sequence[int]) -> list[Line]:
    """A figure for each of the grid's cells, with its number of cases."""
    rows: list[list[Cell]] = [
        [label, *[MISSING] * len(grid.across.labels)] for label in grid.down.labels
    ]
    width = len(f"({max(counts):,})")
    for (row, column), figure, count in zip(grid.cells, figures, counts, strict=True):
        cases = f"({count:,})".rjust(width)
        rows[row][column + 1] = Figure(f"{figure.full} {cases}", f"{figure.short} {cases}")
    corner = f"{grid.down.name} \\ {grid.across.name}"
    return table([corner, *grid.across.labels], list(map(Row, rows)))
