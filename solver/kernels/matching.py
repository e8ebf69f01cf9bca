"""Beliefs about a row, given that each exit belongs to exactly one wormhole.

Belief propagation for bipartite matching: exit j is open to row i with odds
1 / Σ_{k≠i} claim[k, j], and row i claims it with like[i, j] / Σ_{l≠j} like[i, l] · open[l].
Each "≠" leaves in a share `leak` of the term itself, which keeps the messages finite.
"""

from ahc022.solver.kernels.lanes import (
    Lanes,
    argmax,
    kernel,
    largest,
    load,
    log,
    maximum,
    minimum,
    spread,
    store,
    total,
)
from ahc022.solver.kernels.state import LANES, ROWS, State
from ahc022.solver.likelihood import FLOOR

TINY, HUGE = 1e-20, 1e10  # the claims' range, which keeps every product a normal float32


@kernel
def forget(g: State) -> None:
    for i in range(ROWS):
        for j in range(ROWS):
            g.like[i, j] = j < g.N
            g.claim[i, j] = 1 / g.N
        g.claimed[i], g.top[i], g.sure[i] = 1, i, 1 / g.N


@kernel
def learn(g: State, i: int, offset: int, value: int) -> None:
    """Multiply a reading into row i."""
    tile, lane = divmod(g.slot[offset], LANES)
    for j in range(g.N):
        g.like[i, j] *= g.chance[value, g.patch[g.corner[tile, j], lane]]
    scale = 1 / g.like[i, argmax(g.like[i], g.N)]
    for j in range(0, g.N, LANES):
        store(g.like[i], j, maximum(load(g.like[i], j) * scale, FLOOR))
    for j in range(g.N, ROWS):
        g.like[i, j] = 0
    send(g, i)


@kernel
def _open_to(g: State, i: int, j: int) -> Lanes:
    own = load(g.claim[i], j)
    return 1 / (maximum(load(g.claimed, j) - own, 0) + g.leak * own)


@kernel
def _weigh(g: State, i: int) -> float:
    """Put row i's unnormalised marginal in `belief`, and return its sum."""
    mass, most = spread(0), spread(0)
    for j in range(0, g.N, LANES):
        weight = load(g.like[i], j) * _open_to(g, i, j)
        store(g.belief, j, weight)
        mass += weight
        most = maximum(most, weight)
    if g.belief[g.top[i]] < largest(most):
        g.top[i] = argmax(g.belief, g.N)
    g.sure[i] = largest(most) / total(mass)
    return total(mass)


@kernel
def send(g: State, i: int) -> None:
    """Renew row i's claims."""
    mass = _weigh(g, i)
    for j in range(0, g.N, LANES):
        claim = load(g.like[i], j) / (mass - (1 - g.leak) * load(g.belief, j))
        claim = minimum(maximum(claim, TINY), HUGE)
        store(g.claimed, j, maximum(load(g.claimed, j) - load(g.claim[i], j), 0) + claim)
        store(g.claim[i], j, claim)


@kernel
def propagate(g: State) -> None:
    """One sweep over the rows."""
    for j in range(0, g.N, LANES):  # running sums drift
        claimed = spread(0)
        for i in range(g.N):
            claimed += load(g.claim[i], j)
        store(g.claimed, j, claimed)
    for i in range(g.N):
        send(g, i)


@kernel
def _add_cycles(g: State, i: int) -> None:
    """Propagation is far too sure of swaps between confident rows, so put their odds back.

    Row i can take the exit of row k if k takes row i's, or takes that of a third row which does.
    """
    home = g.top[i]
    for j in range(0, g.N, LANES):
        store(g.back, j, 0)
    for k in range(g.N):
        if g.sure[k] > 0.5:
            g.back[g.top[k]] = g.sure[k] * g.like[k, home] / g.like[k, g.top[k]]
    g.back[home] = 0
    scale, stays = 1 / g.like[i, home], g.belief[home]
    for k in range(g.N):
        j = g.top[k]
        if g.sure[k] > 0.5 and j != home:
            out, back = g.like[i, j] * scale, g.back[j]
            if out > 0.02:
                chains = spread(0)  # k's own exit adds the plain swap
                for at in range(0, g.N, LANES):
                    chains += load(g.like[k], at) * load(g.back, at)
                back = total(chains) * g.sure[k] / g.like[k, j]
            g.belief[j] = max(g.belief[j], min(out * back, 1) * stays)


@kernel
def believe(g: State, i: int) -> None:
    """Row i's marginal, in `belief`."""
    _weigh(g, i)
    if g.sure[i] > 0.5:
        _add_cycles(g, i)
    mass = spread(0)
    for j in range(0, g.N, LANES):
        mass += load(g.belief, j)
    scale, entropy = 1 / total(mass), spread(0)
    for j in range(0, g.N, LANES):
        chance = load(g.belief, j) * scale
        store(g.belief, j, chance)
        entropy -= chance * log(chance)
    g.entropy = total(entropy)


@kernel
def list_live(g: State, lead: int) -> None:
    """List the exits that hold more than a negligible share of the doubt, `lead` first."""
    mass = g.belief[lead]
    bar = max(g.negligible * (1 - mass), 1e-7)
    g.live_exit[0], g.belief[lead] = lead, 0
    live = 1
    for j in range(g.N):
        g.live_exit[live] = j
        live += g.belief[j] > bar
    g.live, g.belief[lead] = live, mass
    for n in range(1, live):
        mass += g.belief[g.live_exit[n]]
    scale = 1 / mass
    for n in range(live):
        g.live_chance[n] = g.belief[g.live_exit[n]] * scale
