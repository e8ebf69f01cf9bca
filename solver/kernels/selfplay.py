"""Rehearsed games: their luck, and the pull of their readings on the field."""

import math

from ahc022.solver.kernels.field import cell_at, temperature_at
from ahc022.solver.kernels.forecast import forecast, ln_doubt
from ahc022.solver.kernels.lanes import LANES, first_bit, kernel, load, log, maximum, spread, total
from ahc022.solver.kernels.matching import list_exits
from ahc022.solver.kernels.policy import answer, choose, observe, start
from ahc022.solver.kernels.state import ERRORS, LUCK_SUMS, Game, Rehearsal
from ahc022.solver.rules import MAX_READINGS, clip

kernel(clip)


@kernel
def rehearse(r: Rehearsal, pulling: int) -> int:
    """Play against `truth` and `errors`, and return the number of wrong answers.

    Writes `game`, `next_error` and `luck`, and adds to `pull` if pulling.
    """
    start(r.game)
    for k in range(LUCK_SUMS):
        r.luck[k] = 0
    return _play_out(r, pulling)


@kernel
def roll_out(r: Rehearsal, wormhole: int, offset: int) -> int:
    """As `rehearse`, but from the middle of a game, and beginning with this reading."""
    g = r.game
    g.wormhole, g.offset = wormhole, offset
    list_exits(g.matching, wormhole, g.policy.negligible, g.row)
    _read(r, 0)
    return _play_out(r, 0)


@kernel
def _play_out(r: Rehearsal, pulling: int) -> int:
    g = r.game
    while g.count < MAX_READINGS and choose(g):
        _read(r, pulling)
    answer(g)
    wrong = 0
    for i in range(g.torus.N):
        wrong += g.assignment.answer[i] != r.truth[i]
    return wrong


@kernel
def _read(r: Rehearsal, pulling: int) -> None:
    """Make the reading in `game.wormhole` and `game.offset`, whose marginal is in `game.row`."""
    g = r.game
    temperature = temperature_at(g.torus, g.field, r.truth[g.wormhole], g.offset)
    value = clip(temperature + r.errors[r.next_error[g.wormhole] % ERRORS])
    r.next_error[g.wormhole] += 1
    g.forecast.offset = g.offset
    forecast(g)
    _add_luck(r, temperature, int(g.noise.bin_of[value]))
    if pulling:
        _add_pull(r)
    observe(g, g.wormhole, g.offset, value)


@kernel
def _add_luck(r: Rehearsal, temperature: int, b: int) -> None:
    """Add to `luck` how much more than its `forecast` a reading in bin b has told.

    Each sum has mean zero if the beliefs are right, and together they explain most of the spread
    of a game's cost. `ahc022.solver.luck` takes them out.
    """
    g = r.game
    row, f, noise = g.row, g.forecast, g.noise
    if not f.blocks >> (b // LANES) & 1:
        return
    for n in range(row.size):
        f.after[n] = row.chance[n] * noise.in_bin[f.temperature[n], b] / f.mix[b]
    for n in range(row.size, row.size + LANES):
        f.after[n] = 0
    entropy = spread(0)
    for n in range(0, row.size, LANES):
        entropy -= load(f.after, n) * log(load(f.after, n))
    nats = row.entropy - total(entropy) - f.nats
    settled = g.policy.settled
    settling = ln_doubt(row.purity, settled) - ln_doubt(f.purity[b], settled) - f.settling
    promised = _divergence(g, temperature)  # what the true exit's odds could expect to gain
    evidence = math.log(noise.in_bin[temperature, b]) - f.log_mix[b] - promised
    cost = g.torus.cost[g.offset] / g.torus.mean_cost
    r.luck[0] += nats
    r.luck[1] += nats * cost
    r.luck[2] += nats * row.entropy
    r.luck[3] += settling
    r.luck[4] += settling * cost
    r.luck[5] += evidence
    r.luck[6] += evidence * cost
    r.luck[7] += promised - f.nats


@kernel
def _divergence(g: Game, temperature: int) -> float:
    """KL(the bins of this temperature ‖ `forecast.mix`)."""
    cross, blocks = spread(0), int(g.noise.blocks[temperature]) & g.forecast.blocks
    while blocks:
        b = first_bit(blocks) * LANES
        blocks &= blocks - 1
        cross -= load(g.noise.in_bin[temperature], b) * load(g.forecast.log_mix, b)
    return float(total(cross) - g.noise.bin_entropy[temperature])


@kernel
def _add_pull(r: Rehearsal) -> None:
    """Add to `pull` what a degree more in each cell would have saved on the reading in `forecast`.

    That is (cost / value) · ∂value/∂temperature, where value = nats + weight · settling.
    """
    g = r.game
    row, f, noise, weight = g.row, g.forecast, g.noise, g.policy.pull_settling
    price = g.torus.cost[g.offset] / max(f.nats + weight * f.settling, 1e-3)
    for n in range(row.size):
        temperature = int(f.temperature[n])
        up, down = clip(temperature + 1), clip(temperature - 1)
        change, blocks = spread(0), int(noise.blocks[temperature])
        while blocks:
            b = first_bit(blocks) * LANES
            blocks &= blocks - 1
            purity = load(f.purity, b)
            after = row.chance[n] * load(noise.in_bin[temperature], b) / load(f.mix, b)
            doubt = maximum(1 - purity, 0) + g.policy.settled
            loss = load(f.log_mix, b) + weight * (log(doubt) + 2 * (purity - after) / doubt)
            change += (load(noise.in_bin[up], b) - load(noise.in_bin[down], b)) * loss
        slope = (noise.bin_entropy[down] - noise.bin_entropy[up] - total(change)) / (up - down)
        r.pull[cell_at(g.torus, row.exit[n], g.offset)] += price * row.chance[n] * slope
