"""What one reading of a row is worth, exactly.

With p[n] the chance of the row's n-th exit and t[n] the temperature that it shows at the offset:

    mix[b]    = Σ p[n] · in_bin[t[n], b]            the chance of bin b
    nats      = H(mix) - Σ p[n] · H(in_bin[t[n]])   the mutual information
    purity[b] = Σ (p[n] · in_bin[t[n], b] / mix[b])²
    settling  = ln_doubt(the row's purity) - Σ mix[b] · ln_doubt(purity[b])

Nats measure the search for the exit. Settling measures its confirmation, in which the doubt must
fall a hundredfold though the entropy is already small.
"""

import math

from ahc022.solver.kernels.lanes import (
    LANES,
    first_bit,
    kernel,
    load,
    log,
    maximum,
    spread,
    store,
    total,
)
from ahc022.solver.kernels.state import Forecast, Game, Noise, Row

LEAST_MIX = 1e-12  # keeps the padding of the bins from dividing by zero


@kernel
def ln_doubt(purity: float, settled: float) -> float:
    return math.log(max(1 - purity, 0) + settled)


@kernel
def forecast(g: Game) -> None:
    """Read `row` and `forecast.offset`, and write the rest of `forecast`."""
    row, noise, f = g.row, g.noise, g.forecast
    tile, lane = divmod(g.torus.slot[f.offset], LANES)
    corner, blocks, noise_entropy = g.torus.corner[tile], 0, 0.0
    for n in range(row.size):
        f.temperature[n] = temperature = g.field.patch[corner[row.exit[n]], lane]
        blocks |= int(noise.blocks[temperature])
        noise_entropy += row.chance[n] * noise.bin_entropy[temperature]
    f.blocks = blocks
    if blocks == 1:
        _mix_one_block(row, noise, f)
    else:
        _mix_blocks(row, noise, f)
    entropy, doubt = spread(0), spread(0)
    while blocks:
        b = first_bit(blocks) * LANES
        blocks &= blocks - 1
        mix = load(f.mix, b)
        log_mix, purity = log(mix), load(f.purity, b) / (mix * mix)
        entropy -= mix * log_mix
        doubt += mix * log(maximum(1 - purity, 0) + g.policy.settled)
        store(f.log_mix, b, log_mix)
        store(f.purity, b, purity)
    f.nats = total(entropy) - noise_entropy
    f.settling = ln_doubt(row.purity, g.policy.settled) - total(doubt)


@kernel
def _mix_blocks(row: Row, noise: Noise, f: Forecast) -> None:
    """Write `mix`, and to `purity` the sum of its terms' squares. At low S most terms are 0."""
    blocks = f.blocks
    while blocks:
        store(f.mix, first_bit(blocks) * LANES, LEAST_MIX)
        store(f.purity, first_bit(blocks) * LANES, 0)
        blocks &= blocks - 1
    for n in range(row.size):
        temperature = f.temperature[n]
        blocks = int(noise.blocks[temperature])
        while blocks:
            b = first_bit(blocks) * LANES
            blocks &= blocks - 1
            joint = row.chance[n] * load(noise.in_bin[temperature], b)
            store(f.mix, b, load(f.mix, b) + joint)
            store(f.purity, b, load(f.purity, b) + joint * joint)


@kernel
def _mix_one_block(row: Row, noise: Noise, f: Forecast) -> None:
    """The same where all bins fit in the first block, as they do at high S."""
    mix, squares = spread(LEAST_MIX), spread(0)
    for n in range(row.size):
        joint = row.chance[n] * load(noise.in_bin[f.temperature[n]], 0)
        mix += joint
        squares += joint * joint
    store(f.mix, 0, mix)
    store(f.purity, 0, squares)
