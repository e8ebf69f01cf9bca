"""Rebuild or improve solver/tables/atlas.npz, the fields that are learnt ahead of time.

grow     Each entry is a race of starting shapes, with a new layout for every round of self-play.
borrow   Where shapes differ, an entry takes a neighbour's field if that scores better.
polish   Self-play's pull is a little biased, so groups of like entries get a tone curve and a
         sharpening that are fitted to the true score.

Without `grow` it starts from the shipped atlas. Finished work is kept in --cache, so a run that was
stopped goes on where it was.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from itertools import cycle, product
from pathlib import Path

import numpy as np
from fitting import descend, random_layout
from joblib import Memory, Parallel, delayed

from ahc022.solver import atlas, machine
from ahc022.solver.board import Floats, Ints, neighbour_mean
from ahc022.solver.design import Design, race, rounded
from ahc022.solver.luck import without_luck
from ahc022.solver.patterns.learnt import travel
from ahc022.solver.rules import LIMITS, MAX_TEMPERATURE, Layout
from ahc022.solver.selfplay import Result, SelfPlay, quick
from ahc022.solver.settings import resolve

ROOT = Path(__file__).resolve().parent.parent
STAGES = ["grow", "borrow", "polish"]
ONE_PEAK_BELOW = 450  # at lower loads every start that was tried ends as one peak
STEP, GAIN = 0.25, 1.05
CLEAR_GAIN = 0.002  # that a neighbour's field must show
KNOTS = np.array([0, 0.05, 0.14, 0.3, 0.5, 0.75, 1])  # shares of a field's range
# Changes that each cost about 0.1%: to the log slope between the knots, and to the sharpness.
UNITS = np.array([0.3, 0.22, 0.16, 0.13, 0.12, 0.12, 0.06])
POLISHED_FROM = 100  # lower loads only give self-play a start

Key = tuple[int, int]  # L and load
Fields = dict[Key, Ints]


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


def layouts(L: int, load: int, seed: int) -> Iterator[Layout]:
    """Random layouts. A load above the largest S is made of more exits."""
    S = min(load, LIMITS["S"][1])
    N = round(atlas.USUAL_N * (load / S) ** (1 / atlas.N_POWER))
    random = np.random.default_rng([L, load, seed])
    while True:
        yield random_layout(random, L, N, S)


def slid_under(field: Floats | Ints, layout: Layout) -> Layout:
    """In a game the field moves to suit the exits; here the exits move."""
    y, x = divmod(int(travel(field[None], layout).argmin()), layout.L)
    exits = tuple(((ey - y) % layout.L, (ex - x) % layout.L) for ey, ex in layout.exits)
    return layout._replace(exits=exits)


def player_for(layout: Layout, seed: int) -> SelfPlay:
    return SelfPlay(layout, quick(resolve(layout)), seed)


def grow(L: int, load: int, games: int) -> Ints:
    supply = layouts(L, load, 0)
    player = player_for(next(supply), seed=load)

    def play_round(rivals: list[Design]) -> bool:
        layout = next(supply)
        for design in rivals:
            player.set_layout(slid_under(design.surface, layout))
            design.improve(STEP, GAIN)
        return True

    starts = shapes(L)
    names = ["peak"] if load < ONE_PEAK_BELOW else list(starts)
    rivals = [Design.of_charges(player, starts[name]) for name in names]
    winner = race(rivals, games * len(rivals), play_round)
    print(f"L = {L}, load {load}: {names[rivals.index(winner)]}", flush=True)
    return rounded(winner.mean)


def neighbours(fields: Fields, L: int, load: int) -> Fields:
    """The entry itself, and then those beside it, cut to its size."""
    row, column = atlas.SIDES.index(L), atlas.LOADS.index(load)
    places = [(row + dy, column + dx) for dy, dx in [(0, 0), (0, -1), (0, 1), (-1, 0), (1, 0)]]
    inside = [(y, x) for y, x in places if 0 <= y < len(atlas.SIDES) and x < len(atlas.LOADS)]
    keys = [(atlas.SIDES[y], atlas.LOADS[x]) for y, x in inside]
    return {key: atlas.resized(fields[key], L) for key in keys}


def borrow(rivals: Fields, games: int) -> Ints:
    """The best of the rivals, by three heats of which each drops those that are clearly behind."""
    own, *_ = left = list(rivals)
    supply = layouts(*own, 1)
    player = player_for(next(supply), seed=1)
    played: dict[Key, list[list[Result]]] = {key: [] for key in rivals}
    for heat in range(1, 4):
        for _ in range(games // 6):
            layout = next(supply)
            for key in left:
                player.set_layout(slid_under(rivals[key], layout))
                player.set_field(rivals[key])
                played[key].append([player.play(), player.play()])
        pairs = np.array(without_luck([pair for key in left for pair in played[key]]))
        losses = pairs.reshape(len(left), -1)
        losses = (losses - np.median(losses, axis=0)).clip(-0.08, 0.08).mean(axis=1)
        losses -= CLEAR_GAIN * np.array([key == own for key in left])
        order = [k for k in losses.argsort() if losses[k] < losses.min() + 0.006 / heat]
        if len(left := [left[k] for k in order]) == 1:
            break
    print(f"{own} takes {left[0]}", flush=True)
    return rivals[left[0]]


def reshaped(field: Ints, change: Floats) -> Ints:
    """Sharpen, and make each stretch between KNOTS steeper. A field that has room stays centred."""
    *tones, sharpness = change * UNITS
    sharp = (field + sharpness * (field - neighbour_mean(field.astype(float)))).clip(
        0, MAX_TEMPERATURE
    )
    low, span = sharp.min(), np.ptp(sharp)
    heights = span * np.concatenate([[0], np.cumsum(np.diff(KNOTS) * np.exp(tones))])
    if np.ptp(field) == MAX_TEMPERATURE or heights[-1] > MAX_TEMPERATURE:
        heights *= MAX_TEMPERATURE / heights[-1]
    centre = np.clip(low + (span - heights[-1]) / 2, 0, MAX_TEMPERATURE - heights[-1])
    return rounded(centre + np.interp((sharp - low) / span, KNOTS, heights))


def polish(fields: Fields, games: int) -> Fields:
    """Fit one change to all these fields."""
    supplies = {key: layouts(*key, 2) for key in fields}
    players = {load: player_for(next(supplies[L, load]), seed=2) for L, load in fields}
    keys = cycle(fields)

    def play(changes: Floats) -> list[Result]:
        key = next(keys)
        player, results = players[key[1]], []
        player.set_layout(slid_under(fields[key], next(supplies[key])))
        for change in changes:
            player.set_field(reshaped(fields[key], change))
            results.append(player.play())
        return results

    change = descend(play, len(UNITS), games)
    print(f"{min(fields)} to {max(fields)}: {change.round(1)}", flush=True)
    return {key: reshaped(field, change) for key, field in fields.items()}


def groups(fields: Fields) -> list[Fields]:
    """Entries of like size and shape."""
    found: dict[tuple[bool, str], Fields] = defaultdict(dict)
    for (L, load), field in fields.items():
        if load >= POLISHED_FROM:
            one_peak = (field >= 0.95 * field.max()).sum() == 1
            shape = "low peak" if load < 250 else "full peak" if one_peak else "more"
            found[L >= 20, shape][L, load] = field
    return list(found.values())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--stages", nargs="+", choices=STAGES, default=STAGES)
    add("--games", type=int, default=200, help="rehearsals for each start")
    add("--borrow", type=int, default=72, help="most games for each neighbour")
    add("--polish", type=int, default=2400, help="games for each group")
    add("--cache", type=Path, default=ROOT / "build" / "atlas")
    add("-j", "--jobs", type=int, default=-1)
    add("-o", "--output", type=Path, default=ROOT / "solver" / atlas.FILE)
    args = parser.parse_args()
    machine.load()
    cached, parallel = Memory(args.cache, verbose=0).cache, Parallel(args.jobs)
    keys = list(product(atlas.SIDES, atlas.LOADS))
    if "grow" in args.stages:
        grown = parallel(delayed(cached(grow))(*key, args.games) for key in keys)
        fields = dict(zip(keys, grown, strict=True))
    else:
        fields = {key: atlas.entry(*key) for key in keys}
    if "borrow" in args.stages:
        mixed = [key for key in keys if key[1] >= ONE_PEAK_BELOW]
        tasks = [delayed(cached(borrow))(neighbours(fields, *key), args.borrow) for key in mixed]
        fields |= zip(mixed, parallel(tasks), strict=True)
    if "polish" in args.stages:
        for group in parallel(delayed(cached(polish))(g, args.polish) for g in groups(fields)):
            fields |= group
    args.output.write_bytes(atlas.pack(fields))


if __name__ == "__main__":
    main()
