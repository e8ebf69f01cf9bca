"""Compare settings of the joint decoder and its fields, in paired games inside one process.

    python benchmarks/rehearse.py "bonus=0" "stop=6 stop_slope=0" [--cases 30] [--games 20]

Every setting plays the same layouts, truths and noise as the defaults. A field is made once for a
layout and then played many times, and the luck of wrong answers is replaced by its expectation,
so a difference of 0.3% shows in about a minute. Layouts come from the tuning seeds.
"""

import argparse

import numpy as np
from joblib import Parallel, delayed

from ahc022.luck import expected_factor
from ahc022.solver.board import Floats
from ahc022.solver.clock import Clock
from ahc022.solver.design import Stage
from ahc022.solver.patterns import PATTERNS
from ahc022.solver.rules import FIXED_COST, Layout, reading_cost, score
from ahc022.solver.settings import PATTERN, resolve
from ahc022.solver.table import parse_assignments
from ahc022.tester.core.seeds import parse_spec
from ahc022.tester.problems.ahc022.estimate import BAND_NAMES, band_of, contest_best
from ahc022.tester.problems.ahc022.generator import generate
from ahc022.tester.problems.ahc022.problem import AHC022
from ahc022.tester.stats.paired import mean_interval

PARTS = ["placement", "base", "travel", "fixed", "lost to wrong answers"]


def rehearse(layout: Layout, setting: str, games: int, seed: int) -> Floats:
    """The mean relative score, and then the share of each of PARTS."""
    settings = resolve(layout, [parse_assignments(setting.split())])
    stage = Stage(layout, settings, seed)
    stage.set_field(PATTERNS[settings[PATTERN]](layout, settings, Clock()))
    rows = []
    for _ in range(games):
        factor = expected_factor(stage, stage.rehearse())
        placement, measurement = int(stage.g["placement"]), int(stage.g["measurement"])
        base = stage.g["count"] * reading_cost(0, 0)
        shares = np.array([placement, base, measurement - base, FIXED_COST]) / stage.cost
        relative = factor * score(0, placement, measurement) / contest_best(*layout[:3])
        rows.append([relative, *shares, 1 - factor])
    return np.mean(rows, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("settings", nargs="*", metavar="'NAME=VALUE ...'")
    parser.add_argument("--seeds", default="tuning", metavar="SPEC")
    parser.add_argument("--cases", type=int, default=30)
    parser.add_argument("--noise", type=int, nargs=2, default=(1, 900), metavar=("LOW", "HIGH"))
    parser.add_argument("--games", type=int, default=20, help="for each case")
    parser.add_argument("-j", "--jobs", type=int, default=-1)
    args = parser.parse_args()
    every = (
        generate(seed, **fixed).layout for seed, fixed in parse_spec(args.seeds, AHC022().generator)
    )
    layouts = [lay for lay in every if args.noise[0] <= lay.S <= args.noise[1]][: args.cases]
    bands = np.array([band_of(layout.S) for layout in layouts])
    columns = {f"S {name}": bands == n for n, name in enumerate(BAND_NAMES) if n in bands}
    columns["All"] = bands >= 0

    def line(name: str, cells: list[str]) -> None:
        print("|", " | ".join([name, *cells]), "|", flush=True)

    with Parallel(args.jobs) as parallel:

        def play(setting: str) -> Floats:
            tasks = enumerate(layouts, 1)
            return np.array(
                parallel(delayed(rehearse)(x, setting, args.games, n) for n, x in tasks)
            )

        usual = play("")
        line("", list(columns))
        line("relative score", [f"{usual[rows, 0].mean():.3f}" for rows in columns.values()])
        for n, part in enumerate(PARTS, 1):
            line(part, [f"{usual[rows, n].mean():.1%}" for rows in columns.values()])
        for setting in args.settings:
            change = (play(setting)[:, 0] - usual[:, 0]) / usual[:, 0].mean()
            cells = [f"{change[rows].mean():+.1%}" for rows in columns.values()]
            whole = mean_interval(change)
            line(
                f"`{setting}`", [*cells[:-1], f"{whole.mean:+.2%} ± {whole.high - whole.mean:.2%}"]
            )


if __name__ == "__main__":
    main()
