"""Ping from a ring, then walk to the point that fits the distances best."""

import math
import os

radius = float(os.environ.get("RADIUS", 300))
pings = int(input().split()[0])
heard = []
for k in range(pings):
    angle = 2 * math.pi * k / pings
    place = round(500 + radius * math.cos(angle)), round(500 + radius * math.sin(angle))
    print(*place, flush=True)
    heard.append((place, int(input())))


def misfit(point: tuple[int, int]) -> float:
    return sum((math.dist(point, place) - distance) ** 2 for place, distance in heard)


x = y = 500
for step in (256, 128, 64, 64, 32, 32, 16, 16, 8, 8, 4, 4, 2, 1):
    near = [(x + dx, y + dy) for dx in (-step, 0, step) for dy in (-step, 0, step)]
    x, y = min((point for point in near if 0 <= min(point) <= max(point) <= 1000), key=misfit)
print(x, y, flush=True)
