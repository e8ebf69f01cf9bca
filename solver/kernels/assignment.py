"""The assignment of greatest likelihood, by shortest augmenting paths.

Self-play needs it inside a kernel, and scipy's takes longer to import than a game takes to play.
"""

from ahc022.solver.kernels.lanes import LANES, kernel, load, log, store
from ahc022.solver.kernels.state import Assignment, Matching

FREE = -1


@kernel
def assign_likeliest(a: Assignment, m: Matching) -> None:
    """Read `m.likelihood`, and write all of `a`."""
    for i in range(m.N):
        for j in range(0, m.N, LANES):
            store(a.penalty[i], j, 0 - log(load(m.likelihood[i], j)))
    assign(a, m.N)


@kernel
def assign(a: Assignment, N: int) -> None:
    """Write the `answer` with the least sum of `penalty`, and use the rest of `a`."""
    for j in range(N):
        a.owner[j], a.price[j] = FREE, 0
    for i in range(N):
        end = _search(a, N, i)
        for j in range(N):
            if a.visited[j]:
                a.price[j] += a.distance[end] - a.distance[j]
        while True:
            k = a.came_from[end]
            a.owner[end] = k
            a.answer[k], end = end, a.answer[k]
            if k == i:
                break


@kernel
def _search(a: Assignment, N: int, i: int) -> int:
    """Dijkstra from row i to the nearest exit that has no owner, which it returns.

    Writes `visited`, `distance` and `came_from`.
    """
    for j in range(N):
        a.visited[j], a.distance[j] = False, 1e18
    k, so_far = i, 0.0
    while True:
        nearest, least = 0, 1e19
        for j in range(N):
            if not a.visited[j]:
                through = so_far + float(a.penalty[k, j]) + a.price[j]
                if through < a.distance[j]:
                    a.distance[j], a.came_from[j] = through, k
                if a.distance[j] < least:
                    nearest, least = j, a.distance[j]
        k = a.owner[nearest]
        if k == FREE:
            return nearest
        a.visited[nearest] = True
        so_far = least - float(a.penalty[k, nearest]) - a.price[nearest]
