"""How many games our tuner needs, beside Optuna's TPE, ahc022 0.1's, irace and SMAC3.

Each peer plays 3,000 games, and ours a quarter of that. The figures are mean regrets
(see tuner_solvers.py) ± their standard errors. The peers' results are kept in --cache, so the
benchmark goes on where it was stopped. It needs g++, Rscript with irace, and git.

    python -m venv /tmp/smac && /tmp/smac/bin/pip install smac
    OMP_NUM_THREADS=1 python benchmarks/tuner_games.py --smac /tmp/smac/bin/python [--only bell]
"""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import gettempdir

import numpy as np
import optuna
from tuner_peers import distributions
from tuner_solvers import CASES, LIMIT, SOLVERS

from ahc022.tester.stats.measures import Scale
from ahc022.tester.tuning import Values
from ahc022.tester.tuning.budget import Budget, Spender
from ahc022.tester.tuning.search import Search
from ahc022.tester.tuning.space import Space
from ahc022.tester.tuning.watcher import Watcher

HERE = Path(__file__).resolve().parent
RELEASE = "59b6ac7"
GAMES = 3000
FIRST_SEED = 1000


def prepare() -> None:
    """Build the annealer, and lay out the released package, in the working folder."""
    subprocess.run(["g++", "-O2", "-o", "annealer", HERE / "tuner_annealer.cpp"], check=True)
    package = Path("released/ahc022")
    package.mkdir(parents=True, exist_ok=True)
    for parts in ([f"{RELEASE}:tools"], [RELEASE, "solver", "tester", "seeds"]):
        archive = subprocess.check_output(["git", "archive", *parts], cwd=HERE.parent)
        subprocess.run(["tar", "x", "-C", package], input=archive, check=True)


def peer(tuner: str, python: str | None, solver: str, repeats: int) -> np.ndarray:
    """The regret of each repeat. Those that are not in the cache are played now."""
    path = Path(f"{tuner}-{solver}.jsonl")
    path.touch()
    seeds = range(FIRST_SEED + len(path.read_text().splitlines()), FIRST_SEED + repeats)
    if seeds and python:
        command = [python, HERE / "tuner_peers.py", tuner, solver, *map(str, [GAMES, *seeds])]
        environment = os.environ | {"PYTHONPATH": "released", "OMP_NUM_THREADS": "1"}
        with path.open("a") as results:
            subprocess.run(command, stdout=results, env=environment, check=True)
    return np.array(
        [json.loads(line)["regret"] for line in path.read_text().splitlines()[:repeats]]
    )


def ours(name: str, games: int, seed: int) -> float:
    solver = SOLVERS[name](seed)

    def play(due: Iterable[tuple[Values, int]]) -> Iterator[tuple[int, float, float]]:
        for position, (values, case) in enumerate(due):
            score, seconds = solver.game({**solver.start, **values}, case)
            yield position, score, seconds / LIMIT

    study = optuna.create_study(direction="maximize")
    space = Space(distributions(solver), solver.start)
    search = Search(
        study, space, range(CASES), Scale("relative", reference=np.ones(CASES)), seed=seed
    )
    Spender({name: search}, play, Budget(games=games), Watcher()).spend()
    assert solver.games <= games
    return solver.regret(search.winner().values)


def cell(regrets: np.ndarray) -> str:
    if len(regrets) < 2:
        return f"{100 * regrets[0]:.2f} (once)" if len(regrets) else "-"
    return f"{100 * regrets.mean():.2f} ± {100 * regrets.std(ddof=1) / len(regrets) ** 0.5:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=30)
    parser.add_argument("--peer-repeats", type=int, default=10)
    parser.add_argument("--smac", metavar="PYTHON", help="without it, only cached results show")
    parser.add_argument("--smac-repeats", type=int, default=3, help="each takes over a minute")
    parser.add_argument("--only", nargs="+", choices=SOLVERS, default=list(SOLVERS))
    parser.add_argument("--cache", type=Path, default=Path(gettempdir(), "ahc022-tuner-games"))
    args = parser.parse_args()
    args.cache.mkdir(exist_ok=True)
    smac = args.smac and str(Path(args.smac).absolute())
    print(f"| Solver | Ours, {GAMES // 4} | TPE | 0.1 | irace | SMAC3 |")
    with chdir(args.cache):
        prepare()
        for name in args.only:
            seeds = range(FIRST_SEED, FIRST_SEED + args.repeats)
            row = [np.array([ours(name, GAMES // 4, seed) for seed in seeds])]
            row += [
                peer(each, sys.executable, name, args.peer_repeats)
                for each in ("wilcoxon", "released", "irace")
            ]
            row.append(peer("smac", smac, name, args.smac_repeats))
            print(f"| {name} | {' | '.join(map(cell, row))} |", flush=True)


if __name__ == "__main__":
    main()
