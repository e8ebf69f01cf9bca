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
from ahc022.solver.board import Floats, Ints
from ahc022.solver.design import Design, Stage, quick, race, rounded
from ahc022.solver.patterns.learnt import best_place
from ahc022.solver.rules import LIMITS, Layout
from ahc022.solver.settings import resolve

ROOT = Path(__file__).resolve().parent.parent
ONE_PEAK_BELOW = 450  # at lower loads every start that was tried ends as one peak
STEP, GAIN = 0.25, 1.05


def shapes(L: int) -> dict[str, Floats]:
    """The starts, as charges. Positive charge is hot."""

    def points(*charges: tuple[int, int, float]) -> Floats:
        grid = np.zeros((L, L))
        for y, x, charge in charges:
            grid[y, x] += charge
        return grid

    apart = np.minimum(np.arange(L), L - np.arange(L))
    disc = 1.0 * (np.hypot(apart[:, None], apart) <= L / 9)
    dome = disc / disc.sum()
    table = [(y, x, 0.5) for y in range(3) for x in range(3)]
    return {
        "peak": points((0, 0, 1)),
        "plateau": points(*table, (0, 0, 2.5), (-1, 0, -1), (0, -1, -1)),
        "dome, needle on its flank": dome + points((0, L // 4, 0.8)),
        "dome, needle beside it": dome + points((0, L // 3 + 1, 0.8)),
        "dome, needle opposite": dome + points((L // 2, L // 2, 0.8)),
        "dome, needle aslant": dome + points((L // 4, L // 4, 0.8)),
    }


def layouts(L: int, load: int) -> Iterator[Layout]:
    """Random layouts. A load above the largest S is made of more exits."""
    S = min(load, LIMITS["S"][1])
    N = round(atlas.USUAL_N * (load / S) ** (1 / atlas.N_POWER))
    random = np.random.default_rng([L, load])
    while True:
        yield Layout(L, N, S, tuple(divmod(int(c), L) for c in random.permutation(L * L)[:N]))


def slid_under(design: Design, layout: Layout) -> Layout:
    """In a game the field moves to suit the exits; here the exits move."""
    _, y, x = best_place(design.surface[None], layout)
    exits = tuple(((ey - y) % layout.L, (ex - x) % layout.L) for ey, ex in layout.exits)
    return layout._replace(exits=exits)


def train(L: int, load: int, games: int) -> Ints:
    supply = layouts(L, load)
    layout = next(supply)
    stage = Stage(layout, quick(resolve(layout)))
    stage.reseed(load)

    def play_round(rivals: list[Design]) -> bool:
        layout = next(supply)
        for design in rivals:
            stage.set_layout(slid_under(design, layout))
            design.improve(STEP, GAIN)
        return True

    starts = shapes(L)
    names = ["peak"] if load < ONE_PEAK_BELOW else list(starts)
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
