"""`gen.py SEED` prints an input: `N W`, then N cities `x y` in a W × W square."""

import random
import sys

rng = random.Random(int(sys.argv[1]))
count, width = rng.randint(30, 120), rng.choice([100, 1000, 10_000])
print(count, width)
for _ in range(count):
    print(rng.randrange(width), rng.randrange(width))
