"""The records that the kernels work on. Each kernel's docstring says which members it writes.

i, k    wormholes, the rows
j       exits, the columns
n       a place in a `Row`'s list of exits
o       an offset, as an index into `Board.offsets`
tile    4 × 4 neighbouring offsets, which fill one vector; `lane` is a place in it
cell    y · L + x
level   a temperature on the scale where the noise is 1 everywhere, clipped ends included
bin     a range of readings; a block is the 16 bins that fill one vector

Indices are stored unsigned, which spares numba a check for negative ones.
"""

from numpy import float32, float64, int32, int64, uint16

from ahc022.solver.kernels.lanes import LANES
from ahc022.solver.kernels.parameters import MAX_SHORTLIST, Policy
from ahc022.solver.kernels.record import Record, array, integer, part, real, round_up
from ahc022.solver.rules import LIMITS, MAX_TEMPERATURE

TILE = 4
SIDE = LIMITS["L"][1]
CELLS = SIDE * SIDE
ROWS = round_up(LIMITS["N"][1], LANES)
TILES = round_up((SIDE // TILE + 2) ** 2, LANES)
DEGREES = MAX_TEMPERATURE + 1
BINS = round_up(DEGREES, LANES)
LUCK_SUMS = 8
ERRORS = 2**16


class Noise(Record):
    """What a temperature can read as. Depends on S alone."""

    chance = array(float32, DEGREES, round_up(DEGREES, LANES))  # [reading, temperature]
    in_bin = array(float32, DEGREES, BINS)  # [temperature, bin]: a chance
    bin_of = array(int32, DEGREES)  # [reading]
    bin_entropy = array(float32, DEGREES)  # [temperature]
    blocks = array(int64, DEGREES)  # [temperature]: a bit for each block that noise can reach
    level = array(float32, DEGREES)  # [temperature]


class Torus(Record):
    """The offsets, cut into tiles, and where they lead from each exit. Depends on the layout."""

    L = integer()
    N = integer()
    tiles = integer()
    mean_cost = real()
    cost = array(float32, CELLS)  # [o]
    slot = array(uint16, CELLS)  # [o]: tile · LANES + lane
    offset_at = array(uint16, TILES, LANES)
    cost_at = array(float32, TILES, LANES)  # huge in a lane that holds no offset
    least_cost = array(float32, TILES)
    corner = array(uint16, TILES, ROWS)  # [tile, j]: the cell at the tile's first offset from j
    patch_cell = array(uint16, CELLS, LANES)  # the cells of the patch that starts at a corner
    closeness = array(float32, ROWS, ROWS)  # [j, j]: near 1 for neighbours, 0 on the diagonal


class Field(Record):
    """The temperatures, and the same by patch: the 4 × 4 cells that a tile shows to one exit."""

    grid = array(int64, SIDE, SIDE)
    placement = real()
    mean_level = real()
    temperature = array(uint16, CELLS)
    level = array(float32, CELLS)
    patch = array(uint16, CELLS, LANES)  # [corner, lane]: a temperature
    patch_level = array(float32, CELLS, LANES)
    patch_low = array(float32, CELLS)  # [corner]: the least level
    patch_high = array(float32, CELLS)
    low = array(float32, ROWS, TILES)  # [j, tile]: the least level that exit j shows in the tile
    high = array(float32, ROWS, TILES)


class Matching(Record):
    """All that the readings have told, and the messages of belief propagation."""

    N = integer()
    leak = real()
    likelihood = array(float32, ROWS, ROWS)  # [i, j], with a maximum of 1 in each row
    claim = array(float32, ROWS, ROWS)  # [i, j]: the message from row i to column j
    claimed = array(float32, ROWS)  # [j]: the sum of the claims
    top = array(uint16, ROWS)  # [i]: the likeliest exit
    sure = array(float32, ROWS)  # [i]: its chance, before cycles are counted
    holder = array(uint16, ROWS)  # [j]: the last row to be more than half sure of it
    belief = array(float32, ROWS)  # [j]: the marginal of the row that was last asked for
    back = array(float32, ROWS)  # [j]: scratch, for cycles


class Row(Record):
    """One wormhole's marginal, cut to the exits worth counting. The likeliest is first."""

    size = integer()
    entropy = real()
    purity = real()  # Σ chance²
    exit = array(uint16, ROWS)  # [n]
    chance = array(float32, ROWS + LANES)  # [n], then a vector of zeros


class Shortlist(Record):
    """The offsets that promise most for a `Row`, best first."""

    size = integer()
    offset = array(uint16, MAX_SHORTLIST + 1)
    promise = array(float32, MAX_SHORTLIST + 1)
    bound = array(float32, TILES)  # scratch: the most that a tile can promise
    tile_promise = array(float32, LANES)  # scratch


class Forecast(Record):
    """What a reading of a `Row` at one offset may bring."""

    offset = integer()
    nats = real()  # the expected drop in the row's entropy
    settling = real()  # the expected drop in ln(settled + 1 - purity)
    blocks = integer()  # a bit for each block that the arrays below hold
    temperature = array(uint16, ROWS)  # [n]
    mix = array(float32, BINS)  # [bin]: its chance
    log_mix = array(float32, BINS)
    purity = array(float32, BINS)  # [bin]: the row's, after such a reading
    after = array(float32, ROWS + LANES)  # [n]: scratch, for the chances after one reading


class Assignment(Record):
    """An exit for each wormhole. All but `answer` is scratch."""

    answer = array(int32, ROWS)  # [i]
    owner = array(int32, ROWS)  # [j]
    came_from = array(int32, ROWS)
    visited = array(int32, ROWS)
    price = array(float64, ROWS)
    distance = array(float64, ROWS)
    penalty = array(float32, ROWS, ROWS)  # [i, j]: -ln likelihood


class Game(Record):
    """One game of the joint decoder."""

    policy = part(Policy)
    noise = part(Noise)
    torus = part(Torus)
    field = part(Field)
    matching = part(Matching)
    row = part(Row)
    shortlist = part(Shortlist)
    forecast = part(Forecast)
    assignment = part(Assignment)

    wormhole = integer()  # the next reading
    offset = integer()
    count = integer()  # readings so far
    measurement = real()  # their cost
    opened = integer()  # rows that have been read, and the first that has not
    worth = array(float32, ROWS)  # [i]: as last appraised
    sure_then = array(float32, ROWS)  # [i]: `Matching.sure` at that time
    toll = array(float32, TILES * LANES)  # [slot]: added to the cost of a much used offset
    free = array(float32, ROWS)  # [j]: roughly the chance that no row holds it
    crowd = array(float32, ROWS)  # [j]: ln(1 + the free exits near it)


class Rehearsal(Record):
    """A game against a made-up truth, and what it teaches."""

    game = part(Game)
    truth = array(int32, ROWS)  # [i]
    errors = array(int32, ERRORS)  # draws of the noise
    next_error = array(int32, ROWS)  # [i]: each row has its own run of them
    luck = array(float64, LUCK_SUMS)
    pull = array(float64, CELLS)


class Surface(Record):
    """A field before rounding, and the force on each cell."""

    L = integer()
    height = array(float64, CELLS)
    force = array(float64, CELLS)
