"""The contest's scorer: `score.py IN OUT` prints the length of the tour."""

import math
import sys
from pathlib import Path

given, written = (Path(name).read_text() for name in sys.argv[1:])
cities = [tuple(map(int, line.split())) for line in given.splitlines()[1:]]
if sorted(written.split()) != sorted(map(str, range(len(cities)))):
    sys.exit("the tour must visit each city once")
tour = [cities[int(word)] for word in written.split()]
print("Length =", round(sum(map(math.dist, tour, tour[1:] + tour[:1]))))
