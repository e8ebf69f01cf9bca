"""Play every pattern with every decoder, and print the figures of docs/measurements.md.

    python benchmarks/strategies.py [--cases 150] [--results DIR] [--redo WORD ...] [-j N]

Each row is a stored run on the first cases of the system test, so a stopped benchmark goes on
where it was, and `ahc022 show`, `compare` and `rate` can read the rows.
"""

import argparse
import subprocess
import sys
from itertools import product
from pathlib import Path

from ahc022.solver.decoders import DECODERS
from ahc022.solver.decoders.halving import RULE
from ahc022.solver.patterns import PATTERNS
from ahc022.tester.analysis.case_table import CaseTable
from ahc022.tester.analysis.groups import groups
from ahc022.tester.analysis.run_index import RunIndex
from ahc022.tester.core.generator import parse_spec
from ahc022.tester.problems.ahc022.estimate import BAND_NAMES
from ahc022.tester.problems.ahc022.problem import AHC022
from ahc022.tester.stats.paired import mean_interval
from ahc022.tester.store.folder import Store

Row = dict[str, str]

WEAKEST_FIRST = ["sample", "hot-cell", "code", "blocks", "gradient"]
WEAKEST_FIRST += ["halving", "exit-first", "independent"]


def rows() -> list[Row]:
    """The parameters of each row. Its run is named after their values."""
    patterns, decoders = (
        [name for name in dict.fromkeys([*WEAKEST_FIRST, *parts]) if name in parts]
        for parts in (PATTERNS, DECODERS)
    )
    decoders.remove("reference")  # it is `joint`, but too slow for the time limit on poor fields
    patterns.remove("raced")  # it is `learnt`, with a race that suits only the joint decoder
    pairings = [{"pattern": p, "decoder": d} for p, d in product(patterns, decoders)]
    rules = [
        {"pattern": "blocks", "decoder": "halving", RULE.name: rule}
        for rule in RULE.choices
        if rule != RULE.default
    ]
    return [*pairings, *rules, {"preset": "classic"}, {"preset": "default"}]


def play(name: str, row: Row, args: argparse.Namespace) -> None:
    store = Store(args.results)
    seeds = [entry.seed for entry in parse_spec("system", AHC022().generator)[: args.cases]]
    command = ["--name", name, "--warm", "--seeds", ",".join(map(str, seeds)), "--set"]
    command += [f"{key}={value}" for key, value in row.items()]
    if name in store.names():
        run = store.open(name)
        if set(args.redo) & {name, *row.values()} or run.info.planned != len(seeds):
            store.remove([name])
        elif len(run.cases) < len(seeds):
            command = ["--resume", name]
        else:
            return
    print("playing", name, file=sys.stderr)
    command += ["--results", str(args.results), *(["-j", args.jobs] if args.jobs else [])]
    subprocess.run(
        [sys.executable, "-P", "-m", "ahc022", "run", *command],
        stdout=subprocess.DEVNULL,
        check=True,
    )


def cells(row: Row, games: CaseTable) -> list[str]:
    decoder = ", ".join(row[key] for key in ("decoder", RULE.name) if key in row)
    whole = mean_interval(games.relative)
    return [
        row.get("pattern") or f"`preset={row['preset']}`",
        decoder,
        *(f"{band.relative.mean:.2f}" for band in groups(games)),
        f"{whole.mean:.2f} ± {whole.high - whole.mean:.2f}",
        f"{games['seconds'].max():.2f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--cases", type=int, default=150, choices=range(30, 3001, 30), metavar="30|60|...")
    add("--results", type=Path, default=Path("results/strategies"), metavar="DIR")
    add("--redo", nargs="+", default=[], metavar="WORD", help="a pattern, decoder, preset or run")
    add(
        "--only",
        nargs="+",
        default=[],
        metavar="WORD",
        help="leave out the rows with none of these",
    )
    add("-j", "--jobs", metavar="N")
    args = parser.parse_args()
    named = {"+".join(row.values()): row for row in rows()}
    if unknown := {*args.redo, *args.only} - {*named, *(v for r in rows() for v in r.values())}:
        parser.error(f"no row has {min(unknown)}")
    if args.only:
        named = {name: row for name, row in named.items() if {*args.only} & {name, *row.values()}}
    for name, row in named.items():
        play(name, row, args)
    library = RunIndex(Store(args.results, AHC022()))
    header = ["Pattern", "Decoder", *(f"S {band}" for band in BAND_NAMES), "All", "Slowest, s"]
    body = [cells(row, library.table(name)) for name, row in named.items()]
    for line in [header, ["---", "---", *["--:"] * (len(header) - 2)], *body]:
        print("|", " | ".join(line), "|")


if __name__ == "__main__":
    main()
