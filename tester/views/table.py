"""Aligned tables that fit the terminal, or 100 columns, whatever is in them.

A table that is too wide first shortens its numbers, then puts long names on lines of their own,
and at last continues its columns in another table below. No number is ever cut, which is why this
is not rich's Table; that also takes seconds over thousands of rows.
"""

import textwrap
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from ahc022.tester.analysis.groups import Grid
from ahc022.tester.views.text import LIST_WIDTH, MISSING, TABLE_WIDTH, Figure, Line, printable

Cell = str | Figure
GAP = "  "
INDENT = 2 * GAP
NOTE_LINES = 4
NAME_WIDTH = 24
CELL_WIDTH = 40


class Row(NamedTuple):
    """A row of a table. `note` follows the cells, on the next lines if it does not fit."""

    cells: Sequence[Cell]
    note: str = ""
    style: str = ""


def table(
    header: Sequence[str], rows: Sequence[Row], left: Collection[int] = (0,), note_room: int = 0
) -> list[Line]:
    """The columns in `left` are aligned to the left, and the others to the right.

    note_room: keep at least this much of each line for the notes, and cut those that are longer.
    """
    width = LIST_WIDTH if note_room else TABLE_WIDTH
    rows, space = [Row(header, style="bold"), *rows], width - note_room
    for short in (False, True):
        grid = [[_text(cell, short, k) for k, cell in enumerate(row.cells)] for row in rows]
        widths = [max(map(cell_len, column)) for column in zip(*grid, strict=True)]
        rest = sum(len(GAP) + width for width in widths[1:])
        if (widths[0] if note_room else min(widths[0], NAME_WIDTH)) + rest <= space:
            break
    room = max(NAME_WIDTH, space - rest)
    widths[0] = max(
        size for cells in grid if (size := cell_len(cells[0])) <= room or cells is grid[0]
    )

    lines: list[Line] = []
    for columns in _pages(widths, width):
        lines += [Line("")] if lines else []
        for row, cells in zip(rows, grid, strict=True):
            if cell_len(cells[0]) > widths[0]:
                lines.append(Line(clipped(cells[0], TABLE_WIDTH), row.style))
                cells = ["", *cells[1:]]
            text = GAP.join(_padded(cells[k], widths[k], k in left) for k in columns)
            note = printable(row.note) if columns[-1] == len(widths) - 1 else ""
            line = (text + GAP + note).rstrip()
            if not note or cell_len(line) <= width:
                lines.append(Line(line, row.style))
            elif note_room and cell_len(text) <= space:
                lines.append(Line(clipped(line, width), row.style))
            else:
                lines += [Line(text.rstrip(), row.style), *_wrapped(note)]
    return lines


def _wrapped(note: str) -> list[Line]:
    # Where any character is a wide one, they all may be.
    width = (TABLE_WIDTH - len(INDENT)) // (1 if cell_len(note) <= len(note) else 2)
    lines = textwrap.wrap(note, width, max_lines=NOTE_LINES, placeholder=" ...")
    return [Line(INDENT + line, "dim") for line in lines]


def _pages(widths: Sequence[int], most: int) -> Iterator[list[int]]:
    """The columns in sets that fit, each led by the first."""
    columns = [0]
    for k in range(1, len(widths)):
        if len(columns) > 1 and sum(widths[j] + len(GAP) for j in columns) + widths[k] > most:
            yield columns
            columns = [0]
        columns.append(k)
    yield columns


def _text(cell: Cell, short: bool, column: int) -> str:
    if isinstance(cell, Figure):
        return cell.short if short else cell.full
    return clipped(printable(cell), CELL_WIDTH if column else TABLE_WIDTH)


def clipped(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, width - 3) + "..."


def _padded(text: str, width: int, left: bool) -> str:
    space = " " * (width - cell_len(text))
    return text + space if left else space + text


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
