"""The assignment of greatest likelihood, by shortest augmenting paths.

Self-play needs it inside a kernel, and scipy's takes longer to import than a game takes to play.
"""

from ahc022.solver.kernels.lanes import kernel, load, log, store
from ahc022.solver.kernels.state import LANES, State

FREE = -1


@kernel
def assign(g: State) -> None:
    """Fill `answer`."""
    for i in range(g.N):
        g.owner[i], g.price[i] = FREE, 0
        for j in range(0, g.N, LANES):
            store(g.penalty[i], j, 0 - log(load(g.like[i], j)))
    for i in range(g.N):
        end = _search(g, i)
        for j in range(g.N):
            if g.visited[j]:
                g.price[j] += g.distance[end] - g.distance[j]
        while True:
            k = g.came_from[end]
            g.owner[end] = k
            g.answer[k], end = end, g.answer[k]
            if k == i:
                break


@kernel
def _search(g: State, i: int) -> int:
    """Dijkstra from row i to the nearest exit that has no owner."""
    for j in range(g.N):
        g.visited[j], g.distance[j] = False, 1e18
    k, so_far = i, 0.0
    while True:
        nearest, least = 0, 1e19
        for j in range(g.N):
            if not g.visited[j]:
                through = so_far + g.penalty[k, j] + g.price[j]
                if through < g.distance[j]:
                    g.distance[j], g.came_from[j] = through, k
                if g.distance[j] < least:
                    nearest, least = j, g.distance[j]
        k = g.owner[nearest]
        if k == FREE:
            return nearest
        g.visited[nearest] = True
        so_far = least - g.penalty[k, nearest] - g.price[nearest]
