"""Rebuild solver/tables/atlas.npz, the fields that are learnt ahead of time.

Each entry is a race of starting shapes, with a new random layout for every round of self-play.
Self-play's pull is a little biased, so groups of like entries then get a tone curve, which an
evolution strategy fits to the true score. Finished entries are kept in --cache, so a run that
was stopped goes on where it was.
"""

import argparse
from collections.abc import Iterator
from itertools import pairwise, product
from pathlib import Path

import numpy as np
from joblib import Memory, Parallel, delayed

from ahc022.luck import expected_factor
from ahc022.solver import atlas, machine
from ahc022.solver.board import Floats, Ints
from ahc022.solver.design import Design, Stage, quick, race, rounded
from ahc022.solver.patterns.learnt import best_place
from ahc022.solver.rules import LIMITS, Layout
from ahc022.solver.settings import resolve

ROOT = Path(__file__).resolve().parent.parent
ONE_PEAK_BELOW = 450  # at lower loads every start that was tried ends as one peak
STEP, GAIN = 0.25, 1.05
KNOTS = np.array([0, 0.05, 0.14, 0.3, 0.52, 1])  # shares of a field's range
ROUNDS, SPREAD, RATE = 5, 0.17, 75
SIDE_GROUPS, LOAD_GROUPS = (10, 18, 33, 51), (81, 250, 450, 600, 2000)

Fields = dict[tuple[int, int], Ints]  # by L and load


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


def slid_under(field: Floats | Ints, layout: Layout) -> Layout:
    """In a game the field moves to suit the exits; here the exits move."""
    _, y, x = best_place(field[None], layout)
    exits = tuple(((ey - y) % layout.L, (ex - x) % layout.L) for ey, ex in layout.exits)
    return layout._replace(exits=exits)


def stage_for(layout: Layout, seed: int) -> Stage:
    return Stage(layout, quick(resolve(layout)), seed)


def train(L: int, load: int, games: int) -> Ints:
    supply = layouts(L, load)
    stage = stage_for(next(supply), seed=load)

    def play_round(rivals: list[Design]) -> bool:
        layout = next(supply)
        for design in rivals:
            stage.set_layout(slid_under(design.surface, layout))
            design.improve(STEP, GAIN)
        return True

    starts = shapes(L)
    names = ["peak"] if load < ONE_PEAK_BELOW else list(starts)
    rivals = [Design.of_charges(stage, starts[name]) for name in names]
    winner = race(rivals, games * len(rivals), play_round)
    print(f"L = {L}, load {load}: {names[rivals.index(winner)]}", flush=True)
    return rounded(winner.mean)


def toned(field: Ints, tones: Floats) -> Ints:
    """Make each stretch of temperature between KNOTS e^tone times as steep, in the same range."""
    new = np.concatenate([[0], np.cumsum(np.diff(KNOTS) * np.exp(tones))])
    low, span = field.min(), np.ptp(field)
    return rounded(low + span * np.interp((field - low) / span, KNOTS, new / new[-1]))


def polish(fields: Fields, games: int) -> Fields:
    """Fit one tone curve to these fields, by pairs of games on opposite changes to it."""
    random, tones = np.random.default_rng(min(fields)), np.zeros(len(KNOTS) - 1)
    supplies = {key: layouts(*key) for key in fields}
    pairs = games // (2 * ROUNDS * len(fields))
    for number in range(ROUNDS):
        slopes = []
        for key, field in fields.items():
            stage = stage_for(next(supplies[key]), seed=number)
            for _ in range(pairs):
                stage.set_layout(slid_under(field, next(supplies[key])))
                change, scores = random.choice([-SPREAD, SPREAD], len(tones)), []
                for sign in 1, -1:
                    stage.set_field(toned(field, tones + sign * change))
                    scores.append(expected_factor(stage, stage.rehearse()) / stage.cost)
                slopes.append(change * np.clip(np.log(scores[0] / scores[1]) / 2, -0.1, 0.1))
        tones += RATE / (1 + number / 2) * np.mean(slopes, axis=0)
    print(f"{min(fields)} to {max(fields)}: tones {tones.round(2)}", flush=True)
    return {key: toned(field, tones) for key, field in fields.items()}


def groups(fields: Fields) -> list[Fields]:
    return [
        {(L, load): field for (L, load), field in fields.items() if a <= L < b and c <= load < d}
        for (a, b), (c, d) in product(pairwise(SIDE_GROUPS), pairwise(LOAD_GROUPS))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--games", type=int, default=200, help="rehearsals for each start")
    parser.add_argument("--polish", type=int, default=3200, help="games for each tone curve")
    parser.add_argument("--cache", type=Path, default=ROOT / "build" / "atlas")
    parser.add_argument("-j", "--jobs", type=int, default=-1)
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "solver" / atlas.FILE)
    args = parser.parse_args()
    machine.load()
    cached, parallel = Memory(args.cache, verbose=0).cache, Parallel(args.jobs)
    keys = list(product(atlas.SIDES, atlas.LOADS))
    trained = parallel(delayed(cached(train))(*key, args.games) for key in keys)
    fields = dict(zip(keys, trained, strict=True))
    for group in parallel(delayed(cached(polish))(group, args.polish) for group in groups(fields)):
        fields |= group
    args.output.write_bytes(atlas.pack(fields))


if __name__ == "__main__":
    main()
