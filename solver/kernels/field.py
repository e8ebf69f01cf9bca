"""Tables of a field, from which the search reads a whole tile of offsets at once."""

from ahc022.solver.kernels.lanes import LANES, kernel, largest, least, load
from ahc022.solver.kernels.state import Field, Game, Torus
from ahc022.solver.rules import placement_cost

kernel(placement_cost)


@kernel
def survey(g: Game) -> None:
    """Read `field.grid`, and write the rest of `field`."""
    f, torus, L = g.field, g.torus, g.torus.L
    f.placement = placement_cost(f.grid[:L, :L])  # type: ignore[arg-type]
    levels = 0.0
    for y in range(L):
        for x in range(L):
            temperature, cell = f.grid[y, x], y * L + x
            f.temperature[cell], f.level[cell] = temperature, g.noise.level[temperature]
            levels += f.level[cell]
    f.mean_level = levels / (L * L)
    for corner in range(L * L):
        for lane in range(LANES):
            cell = torus.patch_cell[corner, lane]
            f.patch[corner, lane], f.patch_level[corner, lane] = f.temperature[cell], f.level[cell]
    for corner in range(L * L):
        patch = load(f.patch_level[corner], 0)
        f.patch_low[corner], f.patch_high[corner] = least(patch), largest(patch)
    for j in range(torus.N):
        for tile in range(torus.tiles):
            corner = torus.corner[tile, j]
            f.low[j, tile], f.high[j, tile] = f.patch_low[corner], f.patch_high[corner]


@kernel
def temperature_at(torus: Torus, field: Field, j: int, offset: int) -> int:
    slot = torus.slot[offset]
    return int(field.patch[torus.corner[slot // LANES, j], slot % LANES])


@kernel
def cell_at(torus: Torus, j: int, offset: int) -> int:
    slot = torus.slot[offset]
    return int(torus.patch_cell[torus.corner[slot // LANES, j], slot % LANES])
