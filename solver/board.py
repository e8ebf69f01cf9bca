"""The torus as a decoder sees it: offsets, their costs, and what each exit would read there."""

from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from ahc022.solver.rules import Layout, reading_cost

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]


@cache
def offsets_of(L: int) -> tuple[Ints, Ints]:
    """The shortest step (y, x) to each cell of the torus, cheapest first, and the costs."""
    steps = range(L // 2 - L + 1, L // 2 + 1)
    priced = np.array(sorted((reading_cost(y, x), y, x) for y in steps for x in steps))
    return priced[:, 1:], priced[:, 0]


def cells_seen(layout: Layout) -> Ints:
    """cells[j, o]: the flat index of the cell at offset o from exit j."""
    L, exits, (offsets, _) = layout.L, np.array(layout.exits), offsets_of(layout.L)
    wrapped = np.add.outer(np.arange(L), offsets.T) % L
    return wrapped[exits[:, 0], 0] * L + wrapped[exits[:, 1], 1]


def distances(layout: Layout) -> Ints:
    """distances[j, y, x]: the steps from exit j to cell (y, x)."""
    L = layout.L
    apart = abs(np.array(layout.exits)[:, :, None] - np.arange(L))
    apart = np.minimum(apart, L - apart)
    return apart[:, 0, :, None] + apart[:, 1, None, :]


def hub(layout: Layout) -> tuple[int, int]:
    """The cell nearest to all exits."""
    return divmod(int(distances(layout).sum(axis=0).argmin()), layout.L)


def neighbour_mean(shape: Floats) -> Floats:
    """The mean of each cell's four neighbours, wrapping round."""
    ring = np.arange(len(shape))
    before, after = ring - 1, ring + 1 - len(shape)
    return (shape[before] + shape[after] + shape[:, before] + shape[:, after]) / 4


class Board:
    """A layout with its field."""

    def __init__(self, layout: Layout, field: Ints) -> None:
        self.layout, self.field = layout, field
        self.offsets, self.costs = offsets_of(layout.L)

    @cached_property
    def seen(self) -> Ints:
        """seen[j, o]: the temperature at offset o from exit j."""
        return self.field.ravel()[cells_seen(self.layout)]
