"""Beliefs about a row, given that each exit belongs to exactly one wormhole.

Belief propagation for bipartite matching: exit j is open to row i with odds
1 / Σ_{k≠i} claim[k, j], and row i claims it with likelihood[i, j] / Σ_{l≠j} likelihood[i, l] ·
open[l]. Each "≠" leaves in a share `leak` of the term itself, which keeps the messages finite.
"""

from ahc022.solver.kernels.lanes import (
    LANES,
    argmax,
    at_least,
    first_bit,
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
from ahc022.solver.kernels.state import ROWS, Matching, Row
from ahc022.solver.likelihood import FLOOR

TINY, HUGE = 1e-20, 1e10  # the claims' range, which keeps every product a normal float32
SETTLED = 0.98  # a row this sure has little news for the others
SWAP, CHAIN = 1e-6, 0.02  # the least odds of a row's move for which cycles of 2 and of 3 count


@kernel
def forget(m: Matching, N: int, leak: float) -> None:
    """Write all of `m`, as it is before the first reading."""
    m.N, m.leak = N, leak
    for i in range(ROWS):
        for j in range(ROWS):
            m.likelihood[i, j] = j < N
            m.claim[i, j] = 1 / N
        m.claimed[i], m.top[i], m.holder[i], m.sure[i] = 1, i, i, 1 / N


@kernel
def rescale(m: Matching, i: int) -> None:
    """Bring the maximum of `likelihood[i]` back to 1, and keep the rest above the floor."""
    row, most = m.likelihood[i], spread(0)
    for j in range(0, m.N, LANES):
        most = maximum(most, load(row, j))
    scale = 1 / largest(most)
    for j in range(0, m.N, LANES):
        store(row, j, maximum(load(row, j) * scale, FLOOR))
    for j in range(m.N, ROWS):
        row[j] = 0


@kernel
def _weigh(m: Matching, i: int) -> float:
    """Write row i's marginal, not normalised, to `belief`, and return its sum.

    Reads `likelihood[i]` and the claims. Also writes `top[i]`, `sure[i]` and `holder`.
    """
    mass, most, leak = spread(0), spread(0), spread(m.leak)
    for j in range(0, m.N, LANES):
        own = load(m.claim[i], j)
        others = maximum(load(m.claimed, j) - own, 0) + leak * own
        weight = load(m.likelihood[i], j) / others
        store(m.belief, j, weight)
        mass += weight
        most = maximum(most, weight)
    if m.belief[m.top[i]] < largest(most):
        m.top[i] = argmax(m.belief, m.N)
    m.sure[i] = largest(most) / total(mass)
    if m.sure[i] > 0.5:
        m.holder[m.top[i]] = i
    return total(mass)


@kernel
def send(m: Matching, i: int) -> None:
    """Renew `claim[i]` and `claimed`, and what `_weigh` writes."""
    mass, kept = _weigh(m, i), spread(1 - m.leak)
    for j in range(0, m.N, LANES):
        claim = load(m.likelihood[i], j) / (mass - kept * load(m.belief, j))
        claim = minimum(maximum(claim, TINY), HUGE)
        store(m.claimed, j, maximum(load(m.claimed, j) - load(m.claim[i], j), 0) + claim)
        store(m.claim[i], j, claim)


@kernel
def _add_claims(m: Matching) -> None:
    """Write `claimed` afresh, since running sums drift."""
    for j in range(0, m.N, LANES):
        claimed = spread(0)
        for i in range(m.N):
            claimed += load(m.claim[i], j)
        store(m.claimed, j, claimed)


@kernel
def propagate(m: Matching) -> None:
    """One sweep: every row sends."""
    _add_claims(m)
    for i in range(m.N):
        send(m, i)


@kernel
def propagate_news(m: Matching, opened: int, turn: int, rest: int) -> None:
    """A quicker sweep. Settled rows, and those from `opened` on, send on one turn in `rest`."""
    _add_claims(m)
    due = turn % rest
    for i in range(m.N):
        if i == due or (i < opened and m.sure[i] < SETTLED):
            send(m, i)
        if i == due:
            due += rest


@kernel
def _ways_back(m: Matching, home: int) -> None:
    """Write `back[j]`: the odds that the row which holds exit j moves to `home`."""
    for j in range(0, m.N, LANES):
        store(m.back, j, 0)
    for k in range(m.N):
        if m.sure[k] > 0.5:
            m.back[m.top[k]] = m.sure[k] * m.likelihood[k, home] / m.likelihood[k, m.top[k]]
    m.back[home] = 0


@kernel
def _add_cycles(m: Matching, i: int) -> None:
    """Propagation is far too sure of swaps between confident rows, so put their odds back.

    Row i can take the exit of row k if k takes row i's, or takes that of a third row which does.
    Raises `belief`, and uses `back`.
    """
    home, have_ways = m.top[i], False
    stays = m.belief[home]
    for start in range(0, m.N, LANES):
        bits = at_least(load(m.likelihood[i], start), SWAP * m.likelihood[i, home])
        while bits:
            j = start + first_bit(bits)
            bits &= bits - 1
            k = m.holder[j]
            if j == home or m.top[k] != j or m.sure[k] <= 0.5:
                continue
            out, back = m.likelihood[i, j] / m.likelihood[i, home], m.likelihood[k, home]
            if out > CHAIN:
                if not have_ways:
                    _ways_back(m, home)
                    have_ways = True
                chains = spread(0)  # k's own exit adds the plain swap
                for at in range(0, m.N, LANES):
                    chains += load(m.likelihood[k], at) * load(m.back, at)
                back = total(chains)
            odds = out * back * m.sure[k] / m.likelihood[k, j]
            m.belief[j] = max(m.belief[j], min(odds, 1) * stays)


@kernel
def believe(m: Matching, i: int) -> None:
    """Write row i's marginal to `belief`, and what `_weigh` writes."""
    _weigh(m, i)
    if m.sure[i] > 0.5:
        _add_cycles(m, i)
    mass = spread(0)
    for j in range(0, m.N, LANES):
        mass += load(m.belief, j)
    scale = 1 / total(mass)
    for j in range(0, m.N, LANES):
        store(m.belief, j, load(m.belief, j) * scale)


@kernel
def list_exits(m: Matching, i: int, negligible: float, row: Row) -> None:
    """Write `row`: the exits that hold more than a negligible share of row i's doubt."""
    believe(m, i)
    lead = m.top[i]
    bar = max(negligible * (1 - m.belief[lead]), 1e-7)
    row.exit[0], row.chance[0], size = lead, m.belief[lead], 1
    for start in range(0, m.N, LANES):
        bits = at_least(load(m.belief, start), bar)
        while bits:
            j = start + first_bit(bits)
            bits &= bits - 1
            row.exit[size], row.chance[size] = j, m.belief[j]
            size += j != lead
    store(row.chance, size, 0)
    mass, entropy, purity = spread(0), spread(0), spread(0)
    for n in range(0, size, LANES):
        mass += load(row.chance, n)
    scale = 1 / total(mass)
    for n in range(0, size, LANES):
        chance = load(row.chance, n) * scale
        store(row.chance, n, chance)
        entropy -= chance * log(chance)
        purity += chance * chance
    row.size, row.entropy, row.purity = size, total(entropy), total(purity)
