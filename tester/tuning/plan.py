"""What a study is asked to do: the command line and the settings file, checked and worked out."""

import argparse
from dataclasses import replace
from typing import Any, NamedTuple

from ahc022.solver.errors import UserError
from ahc022.solver.table import Table
from ahc022.tester.batch.options import setup_from, start_table
from ahc022.tester.batch.setup import Setup
from ahc022.tester.config import Config
from ahc022.tester.instances import Instance
from ahc022.tester.selection import Ranges, parse_ranges, select, spread
from ahc022.tester.tuning import specs
from ahc022.tester.tuning.bands import bands, label
from ahc022.tester.tuning.params_file import format_table, tidy
from ahc022.tester.tuning.space import Space
from ahc022.tester.tuning.supply import Files, Generated, Supply, digest

FEWEST_CASES = 2
MOST_CASES = 100_000
REPLAY_FACTOR, LEAST_REPLAY = 3, 30


class Band(NamedTuple):
    ranges: Ranges
    cases: list[Instance]
    space: Space
    replay: int
    """How many fresh cases to replay its winner on."""

    @property
    def label(self) -> str:
        return label(self.ranges)


class Plan(NamedTuple):
    setup: Setup
    start: Table
    supply: Supply
    bands: list[Band]
    skipped: list[str]
    """The labels of bands with too few cases, or nothing to tune."""

    def identity(self, version: str) -> dict[str, Any]:
        """What must not change while trials are compared. The keys are shown to the user."""
        problem = self.setup.problem
        return {
            "solver": version,
            "cases": {b.label: digest([case.identity for case in b.cases]) for b in self.bands},
            "starting values": format_table(self.start),
            "limits": list(self.setup.limits),
            "problem": [problem.tester, problem.scorer, problem.score_pattern, problem.maximize],
            "lowest score": problem.lowest_score,
        }


def make_plan(args: argparse.Namespace, config: Config) -> Plan:
    if max(args.cases, args.replay or 0) > MOST_CASES:
        raise UserError(f"--cases and --replay take at most {MOST_CASES:,}")
    setup = setup_from(args, config)
    scope = parse_ranges([*args.only, *args.fix], config.problem)
    if config.problem.builtin:
        next(spread(scope, 0))  # refuses a range that no case has
    supply = _supply(args, config, scope)
    cut = bands(args.by, scope, config.problem, supply.sample) if args.by else [scope]

    start = start_table(args, config, setup)
    wanted = specs.gather(args.param, config.params if config.describes(setup.command) else {})
    if clash := wanted.keys() & {"rule", *cut[0]}:
        raise UserError(f"a parameter file cannot hold a parameter named {min(clash)}; rename it")
    if setup.command:
        setup, make_space = replace(setup, optional=tuple(wanted)), specs.external_space
    else:  # Our solver is slow to import.
        from ahc022.tester.tuning.own_space import default_specs, own_space

        setup, make_space = replace(setup, warm=True), own_space
        wanted = wanted or default_specs(args.set, banded=any(cut))

    kept, skipped, unused = [], [], False
    for ranges in cut:
        cases = supply.search(ranges)
        space = make_space(wanted, start, cases) if len(cases) >= FEWEST_CASES else None
        if space and space.dimensions:
            replay = args.replay or max(LEAST_REPLAY, REPLAY_FACTOR * len(cases))
            kept.append(Band(ranges, cases, space, replay))
        else:
            skipped.append(label(ranges))
            unused = unused or space is not None
    if unused and not kept:
        raise UserError(
            f"nothing to tune: the pattern and decoder in use do not read {', '.join(wanted)}; "
            "choose others with --set"
        )
    if not kept:
        raise UserError(
            f"too few cases: a band needs {FEWEST_CASES} to search on, and a folder of inputs "
            "needs as many again to hold back"
        )
    return Plan(setup, tidy(start), supply, kept, skipped)


def _supply(args: argparse.Namespace, config: Config, scope: Ranges) -> Supply:
    problem, folder = config.problem, args.inputs
    if folder is None and not (problem.builtin and args.seeds):
        folder = config.inputs
    chosen = (
        None if args.seeds is None else select(problem, args.seeds, folder, args.only, args.fix)
    )
    if folder is None and problem.builtin:
        return Generated(scope, args.cases, chosen)
    return Files(select(problem, None, folder, args.only, args.fix), args.cases, chosen)
