"""Rebuild solver/tables/atlas.npz, the fields that are learnt ahead of time.

Each entry is a race of starting shapes, with a new random layout for every round of self-play.
Finished entries are kept in --cache, so a run that was stopped goes on where it was.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from joblib import Memory, Parallel, delayed

from ahc022.solver import atlas, machine
from ahc022.solver.board import Ints, hub
from ahc022.solver.design import Design, Stage, quick, race, rounded
from ahc022.solver.rules import LIMITS, Layout
from ahc022.solver.settings import resolve
from ahc022.solver.shapes import shapes

ROOT = Path(__file__).resolve().parent.parent
ONE_PEAK_BELOW = 450  # at lower loads every start that was tried ends as one peak
STEP, GAIN = 0.25, 1.15


def layouts(L: int, load: int) -> Iterator[Layout]:
    """Random layouts with the hub at (0, 0). A load above the largest S is made of more exits."""
    S = min(load, LIMITS["S"][1])
    N = round(atlas.USUAL_N * (load / S) ** (1 / atlas.N_POWER))
    random = np.random.default_rng([L, load])
    while True:
        exits = np.column_stack(np.divmod(random.permutation(L * L)[:N], L))
        centred = (exits - hub(Layout(L, N, S, tuple(map(tuple, exits))))) % L
        yield Layout(L, N, S, tuple(map(tuple, centred)))


def train(L: int, load: int, games: int) -> Ints:
    supply = layouts(L, load)
    layout = next(supply)
    stage = Stage(layout, quick(resolve(layout)))
    stage.reseed(load)

    def play_round(rivals: list[Design]) -> bool:
        stage.set_layout(next(supply))
        for design in rivals:
            design.improve(STEP, GAIN)
        return True

    starts = shapes(L)
    wide = [name for name in starts if "dome" in name or name == "plateau"]
    names = ["peak"] if load < ONE_PEAK_BELOW else ["peak", *wide]
    rivals = [Design.of_charges(stage, starts[name]) for name in names]
    winner = race(rivals, games * len(rivals), play_round)
    print(f"L = {L}, load {load}: {names[rivals.index(winner)]}", flush=True)
    return rounded(winner.mean)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200, help="rehearsals for each start")
    parser.add_argument("--cache", type=Path, default=ROOT / "build" / "atlas")
    parser.add_argument("-j", "--jobs", type=int, default=-1)
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "solver" / atlas.FILE)
    args = parser.parse_args()
    machine.load()
    task = delayed(Memory(args.cache, verbose=0).cache(train))
    fields = Parallel(args.jobs)(
        task(L, load, args.games) for L in atlas.SIDES for load in atlas.LOADS
    )
    each = len(atlas.LOADS)
    stacks = {L: np.stack(fields[n * each :][:each]) for n, L in enumerate(atlas.SIDES)}
    args.output.write_bytes(atlas.pack(stacks))


if __name__ == "__main__":
    main()
