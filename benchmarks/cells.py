"""Print a run's relative score by bands of S and of L, the table of docs/measurements.md.

python benchmarks/cells.py RUN [--results DIR]
"""

import argparse
from pathlib import Path

from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.problems.ahc022.problem import AHC022
from ahc022.tester.stats.paired import mean_interval
from ahc022.tester.store.folder import Store

NOISES = [(1, 1), (4, 9), (16, 81), (100, 256), (289, 529), (576, 900), (1, 900)]
SIDES = [(10, 15), (16, 25), (26, 37), (38, 50), (10, 50)]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("run")
    parser.add_argument("--results", type=Path, default=Path("results"), metavar="DIR")
    args = parser.parse_args()
    games = RunIndex(Store(args.results, AHC022())).table(args.run)
    S, L = games["S"], games["L"]
    print("| S |", " | ".join(f"L {low}–{high}" for low, high in SIDES), "|")
    for least, most in NOISES:
        cells = []
        for low, high in SIDES:
            found = mean_interval(
                games.relative[(least <= S) & (most >= S) & (low <= L) & (high >= L)]
            )
            cells.append(f"{found.mean:.3f} ± {found.high - found.mean:.3f}")
        print(f"| {least}–{most} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
