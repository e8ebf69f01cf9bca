"""The memory that Python and the kernels share: one record of fixed size.

i, k: wormholes (rows). j: exits (columns). o: an index into `Board.offsets`.
tile: 4 × 4 neighbouring offsets, which fill one vector. level: a temperature on the scale where
the noise is 1 everywhere, clipped ends included. bin: a range of readings.
"""

from typing import Any

import numpy as np

from ahc022.solver.rules import LIMITS, MAX_READINGS, MAX_TEMPERATURE

State = Any  # a STATE record; numba checks its fields

TILE = 4
LANES = TILE * TILE


def padded(n: int) -> int:
    return -(-n // LANES) * LANES


SIDE = LIMITS["L"][1]
CELLS = SIDE * SIDE
ROWS = padded(LIMITS["N"][1])
TILES = padded((SIDE // TILE + 2) ** 2)
DEGREES = MAX_TEMPERATURE + 1
BINS = padded(DEGREES) + LANES
MAX_SHORTLIST = 32

# Indices are unsigned, which spares numba a check for negative ones.
f4, f8, u2, i4, i8 = np.float32, np.float64, np.uint16, np.int32, np.int64

POLICY = [  # see `engine.POLICY`
    ("leak", f8),
    ("negligible", f8),
    ("slack", f8),
    ("shortlist", i8),
    ("near", f8),
    ("stay", f8),
    ("bonus", f8),
    ("bonus_at", f8),
    ("bonus_width", f8),
    ("bonus_unread", f8),
    ("cost_power", f8),
    ("stop", f8),
    ("stop_slope", f8),
]
NOISE = [
    ("chance", f4, (DEGREES, padded(DEGREES))),  # [reading, temperature]
    ("in_bin", f4, (DEGREES, BINS)),  # [temperature, bin]
    ("bin_entropy", f4, DEGREES),
    ("bin_of", i4, DEGREES),
    ("level", f4, DEGREES),
]
LAYOUT = [
    ("L", i8),
    ("N", i8),
    ("tiles", i8),
    ("cost", f4, CELLS),  # [o]
    ("slot", u2, CELLS),  # [o] = tile · LANES + lane
    ("offset_at", u2, (TILES, LANES)),
    ("thrift", f4, (TILES, LANES)),  # 1 / cost, or 0 in a lane that holds no offset
    ("best_thrift", f4, TILES),
    ("corner", u2, (TILES, ROWS)),  # [tile, j]: the cell at the tile's first offset from exit j
    ("patch_cell", u2, (CELLS, LANES)),  # the cells of the tile that starts at a cell
]
FIELD = [
    ("field", i8, (SIDE, SIDE)),
    ("temperature", u2, CELLS),
    ("cell_level", f4, CELLS),
    ("placement", f8),
    ("patch", u2, (CELLS, LANES)),  # temperatures
    ("patch_level", f4, (CELLS, LANES)),
    ("patch_low", f4, CELLS),
    ("patch_high", f4, CELLS),
    ("low", f4, (ROWS, TILES)),  # [j, tile]: the least level that exit j shows in the tile
    ("high", f4, (ROWS, TILES)),
    ("mean_level", f8),
    ("first_bin", i8),
    ("last_bin", i8),
]
MATCHING = [
    ("like", f4, (ROWS, ROWS)),  # [i, j], with a maximum of 1 in each row
    ("claim", f4, (ROWS, ROWS)),  # [i, j]: the message from row i to column j
    ("claimed", f4, ROWS),  # [j]: the sum of the claims
    ("top", u2, ROWS),  # [i]: the likeliest exit
    ("sure", f4, ROWS),  # [i]: its chance, before cycles are counted
    ("back", f4, ROWS),
]
ASSIGNMENT = [
    ("answer", i4, ROWS),
    ("owner", i4, ROWS),
    ("came_from", i4, ROWS),
    ("visited", i4, ROWS),
    ("price", f8, ROWS),
    ("distance", f8, ROWS),
    ("penalty", f4, (ROWS, ROWS)),
]
BELIEF = [  # of one row
    ("belief", f4, ROWS),
    ("live", i8),  # how many exits are worth counting; the likeliest is first
    ("live_exit", u2, ROWS),
    ("live_chance", f4, ROWS),
    ("live_temperature", u2, ROWS),
    ("entropy", f8),
]
SEARCH = [
    ("bound", f4, TILES),
    ("promise", f4, LANES),
    ("short_promise", f4, MAX_SHORTLIST + 1),
    ("short_offset", u2, MAX_SHORTLIST + 1),
    ("log_mix", f4, BINS),
]
GAME = [
    ("row", i8),
    ("offset", i8),
    ("opened", i8),  # rows that have been read, and the first that has not
    ("count", i8),
    ("measurement", f8),
    ("worth", f4, ROWS),  # [i]: as last appraised
    ("sure_then", f4, ROWS),
]
SELF_PLAY = [
    ("truth", i4, ROWS),
    ("noise", i4, 4 * MAX_READINGS),
    ("pull", f8, CELLS),
    ("force", f8, CELLS),
    ("surface", f8, CELLS),  # the field before rounding
]


def _aligned(fields: list[Any]) -> np.dtype[np.void]:
    """Each array starts on a cache line, so that no vector straddles two."""
    formats = [np.dtype(tuple(field[1:]) if len(field) > 2 else field[1]) for field in fields]
    *starts, size = np.cumsum([0] + [-(-kind.itemsize // 64) * 64 for kind in formats]).tolist()
    names = [field[0] for field in fields]
    return np.dtype(
        {"names": names, "formats": formats, "offsets": starts, "itemsize": size}, align=True
    )


STATE = _aligned(
    [*POLICY, *NOISE, *LAYOUT, *FIELD, *MATCHING, *ASSIGNMENT, *BELIEF, *SEARCH, *GAME, *SELF_PLAY]
)
