"""A contestant's solver: go to the nearest city, then undo crossings PASSES times."""

import os
import sys
from itertools import combinations
from math import dist

count = int(input().split()[0])
cities = [tuple(map(int, input().split())) for _ in range(count)]
tour, left = [0], set(range(1, count))
while left:
    tour.append(min(left, key=lambda city: dist(cities[tour[-1]], cities[city])))
    left.remove(tour[-1])

swaps = 0
for _ in range(int(os.environ.get("PASSES", 0))):
    for i, j in combinations(range(1, count), 2):
        a, b, c, d = (cities[tour[k % count]] for k in (i - 1, i, j, j + 1))
        if dist(a, c) + dist(b, d) < dist(a, b) + dist(c, d):
            tour[i : j + 1] = reversed(tour[i : j + 1])
            swaps += 1
print(f"[DATA] swaps = {swaps}", file=sys.stderr)
print(*tour)
