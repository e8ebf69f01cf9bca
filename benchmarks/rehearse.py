"""Compare settings of the joint decoder and its fields, in games inside one process.

    python benchmarks/rehearse.py "bonus=0" "stop=6 stop_slope=0" [--cases 30] [--games 20]

Every setting plays the same layouts as the defaults. A field is made once for a layout and then
played many times. The luck of wrong answers is replaced by its expectation, and the luck of the
readings is taken out, so a difference of 0.2% shows in about a minute. That assumes that the
beliefs are right: confirm a change to the inference with --raw.
"""

import argparse

import numpy as np
from joblib import Parallel, delayed

from ahc022.solver.board import Floats
from ahc022.solver.clock import Clock
from ahc022.solver.luck import without_luck
from ahc022.solver.rules import FIXED_COST, Layout, reading_cost, score
from ahc022.solver.selfplay import Result, SelfPlay
from ahc022.solver.settings import PATTERN, part, resolve
from ahc022.solver.table import parse_assignments
from ahc022.tester.core.generator import parse_spec
from ahc022.tester.problems.ahc022.estimate import BAND_NAMES, band_of, contest_best
from ahc022.tester.problems.ahc022.generator import generate
from ahc022.tester.problems.ahc022.problem import AHC022
from ahc022.tester.stats.paired import mean_interval

PARTS = ["placement", "base", "travel", "fixed", "lost to wrong answers"]
SCALE = score(0, 0, 0) * FIXED_COST  # a score is this over the cost


def rehearse(layout: Layout, setting: str, games: int, seed: int) -> tuple[list[Result], Floats]:
    """The games, and the mean share of each of PARTS."""
    settings = resolve(layout, [parse_assignments(setting.split())])
    player = SelfPlay(layout, settings, seed)
    player.set_field(part(settings, PATTERN)(layout, settings, Clock()))
    results, shares = [], []
    for _ in range(games):
        results.append(player.play())
        game = player.game
        base = game.count * reading_cost(0, 0)
        costs = np.array([game.field.placement, base, game.measurement - base, FIXED_COST])
        shares.append([*(costs / player.cost), 1 - player.expected_penalty()])
    return results, np.mean(shares, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("settings", nargs="*", metavar="'NAME=VALUE ...'")
    parser.add_argument("--seeds", default="tuning", metavar="SPEC")
    parser.add_argument("--cases", type=int, default=30)
    parser.add_argument("--noise", type=int, nargs=2, default=(1, 900), metavar=("LOW", "HIGH"))
    parser.add_argument("--games", type=int, default=20, help="for each case")
    parser.add_argument("--raw", action="store_true", help="leave the readings' luck in")
    parser.add_argument("-j", "--jobs", type=int, default=-1)
    args = parser.parse_args()
    seeds = parse_spec(args.seeds, AHC022().generator)
    every = (generate(seed, **fixed).layout for seed, fixed in seeds)
    layouts = [lay for lay in every if args.noise[0] <= lay.S <= args.noise[1]][: args.cases]
    best = np.array([contest_best(*layout[:3]) for layout in layouts])
    bands = np.array([band_of(layout.S) for layout in layouts])
    columns = {f"S {name}": bands == n for n, name in enumerate(BAND_NAMES) if n in bands}
    every_band = {**columns, "All": bands >= 0}

    def line(name: str, cells: list[str]) -> None:
        print("|", " | ".join([name, *cells]), "|", flush=True)

    def play(setting: str) -> tuple[Floats, Floats, Floats]:
        """For each case: the relative score, the shares, the deviation with and without luck."""
        tasks = (delayed(rehearse)(x, setting, args.games, n) for n, x in enumerate(layouts, 1))
        series, shares = zip(*Parallel(args.jobs)(tasks), strict=True)
        raw = np.array([[game.loss for game in games] for games in series])
        calm = raw.copy()
        for rows in columns.values():
            calm[rows] = without_luck([series[k] for k in np.flatnonzero(rows)])
        relative = SCALE * np.exp(-(raw if args.raw else calm)).mean(axis=1) / best
        return relative, np.array(shares), np.stack([raw.std(axis=1), calm.std(axis=1)], axis=1)

    usual, shares, spreads = play("")
    line("", list(every_band))
    line("relative score", [f"{usual[rows].mean():.3f}" for rows in every_band.values()])
    names = [*PARTS, "deviation of a game", "the same without its luck"]
    for name, column in zip(names, [*shares.T, *spreads.T], strict=True):
        line(name, [f"{column[rows].mean():.1%}" for rows in every_band.values()])
    for setting in args.settings:
        change = (play(setting)[0] - usual) / usual.mean()
        cells = [f"{change[rows].mean():+.1%}" for rows in columns.values()]
        whole = mean_interval(change)
        line(f"`{setting}`", [*cells, f"{whole.mean:+.2%} ± {whole.high - whole.mean:.2%}"])


if __name__ == "__main__":
    main()
