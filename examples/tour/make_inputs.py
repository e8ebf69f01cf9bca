"""Write 40 inputs: `N W`, then N cities `x y` in a W × W square."""

import random
from pathlib import Path

Path("in").mkdir(exist_ok=True)
for seed in range(40):
    rng = random.Random(seed)
    count, width = rng.randint(30, 120), rng.choice([100, 1000, 10_000])
    cities = "".join(f"{rng.randrange(width)} {rng.randrange(width)}\n" for _ in range(count))
    Path("in", f"{seed:04}.txt").write_text(f"{count} {width}\n{cities}")
