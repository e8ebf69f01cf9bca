"""What `tune --depends` loses, beside a plain study and beside bands with twice the games.

The figures are mean regrets on unseen cases (see tuner_sized.py) ± their standard errors. Bands are
thirds of the first two features, each with 60 cases. Every winner is used, with no replay.

    OMP_NUM_THREADS=1 python benchmarks/tuner_depends.py [--only powers] [--repeats 20]
"""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

import numpy as np
import optuna
from tuner_games import FIRST_SEED, cell
from tuner_peers import distributions
from tuner_sized import ALL, SIZED, Sized
from tuner_solvers import CASES, LIMIT

from ahc022.solver.table import Rule, values_for
from ahc022.tester.stats.measures import Scale
from ahc022.tester.tuning import Values
from ahc022.tester.tuning.budget import Budget, Spender
from ahc022.tester.tuning.search import Search
from ahc022.tester.tuning.slopes import Depends
from ahc022.tester.tuning.space import Space
from ahc022.tester.tuning.watcher import Watcher

GAMES = 1000


def tuned(
    solver: Sized, bands: Sequence[np.ndarray], depends: Sequence[str], games: int, seed: int
) -> list[Values]:
    """The winner of each band of cases."""
    cases = [{name: each[k] for name, each in solver.features.items()} for k in range(ALL)]

    def play(due: Iterable[tuple[Values, int]]) -> Iterator[tuple[int, float, float]]:
        for position, (values, case) in enumerate(due):
            score, seconds = solver.game(
                values_for([Rule(solver.start), Rule(values)], cases[case]), case
            )
            yield position, score, seconds / LIMIT

    searches = {}
    for k, band in enumerate(bands):
        used = band[:CASES].tolist()
        searches[str(k)] = Search(
            optuna.create_study(direction="maximize"),
            Space(distributions(solver), solver.start),
            used,
            Scale("relative", reference=np.ones(len(used))),
            seed=seed + k,
            depends=Depends(depends, [cases[case] for case in used], cases),
        )
    Spender(searches, play, Budget(games=games), Watcher()).spend()
    return [search.winner().values for search in searches.values()]


def regret(name: str, way: str, seed: int) -> float:
    solver, bands = SIZED[name](seed), [np.arange(ALL)]
    if way == "by":
        first, second = (
            np.digitize(each, np.quantile(each, [1 / 3, 2 / 3]))
            for each in list(solver.features.values())[:2]
        )
        bands = [
            np.flatnonzero((first == a) & (second == b)) for a, b in product(range(3), repeat=2)
        ]
    depends = list(solver.features) if way == "depends" else []
    winners = tuned(solver, bands, depends, 2 * GAMES if way == "by" else GAMES, seed)
    played = {
        case: values_for(
            [Rule(solver.start), Rule(winner)], {k: v[case] for k, v in solver.features.items()}
        )
        for band, winner in zip(bands, winners, strict=True)
        for case in band.tolist()
    }
    return solver.regret(
        {k: np.array([played[case][k] for case in range(ALL)]) for k in solver.space}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=20)
    parser.add_argument("--only", nargs="+", choices=SIZED, default=list(SIZED))
    args = parser.parse_args()
    print(f"| Solver | --depends, {GAMES} | Plain, {GAMES} | --by, {2 * GAMES} |")
    for name in args.only:
        seeds = range(FIRST_SEED, FIRST_SEED + args.repeats)
        row = [[regret(name, way, seed) for seed in seeds] for way in ("depends", "plain", "by")]
        print(f"| {name} | {' | '.join(cell(np.array(each)) for each in row)} |", flush=True)


if __name__ == "__main__":
    main()
