"""Print the mean distance of the houses from their centre."""

import math
import sys
from pathlib import Path

lines = Path(sys.argv[1]).read_text().splitlines()[1:]
houses = [tuple(map(int, line.split())) for line in lines]
centre = [sum(axis) / len(houses) for axis in zip(*houses, strict=True)]
print(round(sum(math.dist(house, centre) for house in houses) / len(houses)))
