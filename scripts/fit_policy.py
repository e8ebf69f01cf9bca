"""Fit the joint decoder's policy to the true score, for one range of S, and print it as a rule.

    python scripts/fit_policy.py 13 110 [--games 6000]

It starts from the shipped values. The last line gives the gain over them, on new games.
"""

import argparse
import math
from functools import cache
from itertools import cycle

import numpy as np
from fitting import descend, random_layout

from ahc022.solver.board import Floats
from ahc022.solver.clock import Clock
from ahc022.solver.luck import without_luck
from ahc022.solver.params import Settings
from ahc022.solver.rules import LIMITS
from ahc022.solver.selfplay import Result, SelfPlay
from ahc022.solver.settings import PARAMS, PATTERN, part, resolve

LAYOUTS = 16
# Changes that each cost about 0.1%: those that are added, and those of the logarithm.
ADDED = {
    "overhead": 0.25,
    "bonus": 0.5,
    "bonus_at": 0.5,
    "bonus_unread": 0.12,
    "bonus_broad": 0.12,
    "bonus_crowd": 0.25,
    "bonus_entropy": 0.12,
    "bonus_settling": 0.3,
    "cost_power": 0.35,
}
MULTIPLIED = {
    "settling": 0.4,
    "toll": 0.5,
    "settled": 0.9,
    "overhead_late": 0.4,
    "bonus_width": 0.2,
    "stop": 0.5,
    "stop_slope": 0.6,
    "leak": 0.9,
}
UNITS = ADDED | MULTIPLIED


def moved(start: Settings, point: Floats) -> dict[str, float]:
    values = {}
    for (name, unit), units in zip(UNITS.items(), point, strict=True):
        param, change = PARAMS[name], unit * units
        value = start[param] + change if name in ADDED else start[param] * math.exp(change)
        values[name] = min(max(value, param.low), param.high)
    return values


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("low", type=int)
    parser.add_argument("high", type=int)
    parser.add_argument("--sides", type=int, nargs=2, default=LIMITS["L"], metavar="L")
    parser.add_argument("--games", type=int, default=6000)
    args = parser.parse_args()
    random = np.random.default_rng(args.low)
    noises = np.linspace(math.sqrt(args.low), math.sqrt(args.high), LAYOUTS).round() ** 2
    lows, highs = np.transpose([args.sides, LIMITS["N"]])
    sizes = random.integers(lows, highs + 1, (LAYOUTS, 2))
    cases = np.column_stack([sizes, noises.clip(args.low, args.high).astype(int)])
    layouts = [random_layout(random, L, N, S) for L, N, S in cases.tolist()]
    start, turns = resolve(layouts[-1]), cycle(range(LAYOUTS))

    @cache
    def player_at(turn: int) -> SelfPlay:
        layout, settings = layouts[turn], resolve(layouts[turn])
        player = SelfPlay(layout, settings, turn)
        player.set_field(part(settings, PATTERN)(layout, settings, Clock()))
        return player

    def play(points: Floats) -> list[Result]:
        player, results = player_at(next(turns)), []
        for point in points:
            player.game.policy.fill(Settings({**start.values, **moved(start, point)}))
            results.append(player.play())
        return results

    best = descend(play, len(UNITS), args.games)
    print(f"[[rule]]\nS = [{args.low}, {args.high}]")
    for name, value in moved(start, best).items():
        print(f"{name} = {value:#.2g}")
    pairs = without_luck([play(np.array([0 * best, best])) for _ in range(args.games // 10)])
    gains = -np.diff(pairs).ravel()
    print(f"# gain: {gains.mean():+.2%} ± {2 * gains.std() / math.sqrt(len(gains)):.2%}")


if __name__ == "__main__":
    main()
