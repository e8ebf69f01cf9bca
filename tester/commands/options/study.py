"""From `tune`'s command line and the settings file to the plan of a study."""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.tester.batch.selection import select
from ahc022.tester.batch.setup import Setup
from ahc022.tester.commands.options.batch import setup_from, solver_from, start_table
from ahc022.tester.commands.options.contest import Contest
from ahc022.tester.core.case import Case, words_key
from ahc022.tester.core.conditions import Ranges, parse_ranges
from ahc022.tester.core.game import Limits
from ahc022.tester.core.measure import DEFAULT_MEASURE
from ahc022.tester.core.problem import Problem
from ahc022.tester.tuning.bands import bands, label
from ahc022.tester.tuning.case_source import CaseSource, Files, Fixing, Generated, alike, within
from ahc022.tester.tuning.cube import Cube
from ahc022.tester.tuning.params_file import tidy
from ahc022.tester.tuning.plan import Band, Plan
from ahc022.tester.tuning.search import RANDOM_DRAWS
from ahc022.tester.tuning.space import Space, external_space, gather, ordered

FEWEST_CASES = 2
MOST_CASES, MOST_PARAMETERS, MOST_CHOICES = 100_000, 200, 1000
REPLAY_FACTOR, LEAST_REPLAY = 3, 30


def make_plan(args: argparse.Namespace, contest: Contest, begun: Mapping[str, Any]) -> Plan:
    """`begun` is the identity of the study, if it is resumed. It keeps the cases that it had."""
    if max(args.cases, args.replay or 0) > MOST_CASES:
        raise UserError(f"--cases and --replay take at most {MOST_CASES:,}")
    problem, generator = contest.problem, contest.problem.generator
    fixed = parse_ranges(args.fix, [*problem.features, *(generator.options if generator else ())])
    scope = parse_ranges(args.only, problem.features)
    scope |= {name: span for name, span in fixed.items() if name in problem.features}
    setup = _setup(args, contest, begun)
    plan = _plan(args, contest, setup, scope, _source(args, contest, scope, fixed))
    if begun and plan.cases != begun["cases"]:
        with suppress(UserError):
            for source in _earlier_sources(args, contest):
                if (earlier := _plan(args, contest, setup, scope, source)).cases == begun["cases"]:
                    return earlier
    return plan


def _setup(args: argparse.Namespace, contest: Contest, begun: Mapping[str, Any]) -> Setup:
    """A study goes on with the limits that it had, unless the user names others."""
    setup, keys = setup_from(args, contest), contest.settings.keys
    named = (args.time_limit or keys.time_limit, args.memory_limit or keys.memory_limit)
    each = zip(named, setup.limits, begun.get("limits", setup.limits), strict=True)
    return replace(setup, limits=Limits(*(now if given else old for given, now, old in each)))


def _plan(
    args: argparse.Namespace, contest: Contest, setup: Setup, scope: Ranges, source: CaseSource
) -> Plan:
    problem, settings = contest.problem, contest.settings
    solver = solver_from(args, contest, warm=True)
    cut = bands(args.by, scope, problem, source.sample) if args.by else [scope]
    start = start_table(args, settings, solver)
    listed = settings.keys.params if settings.describes(solver.command) else {}
    wanted, orders = ordered(gather(args.param, listed))
    if clash := wanted.keys() & {"rule", *cut[0]}:
        raise UserError(f"a parameter file cannot hold a parameter named {min(clash)}; rename it")
    make_space = external_space
    if declared := solver.declared:
        make_space = declared.space
        wanted = wanted or declared.default_specs(args.set, banded=any(cut))

    kept, skipped, unused = [], [], False
    for ranges in cut:
        cases = source.search(ranges)
        space = make_space(wanted, start, cases) if len(cases) >= FEWEST_CASES else None
        if space and space.dimensions:
            replay = args.replay or max(LEAST_REPLAY, REPLAY_FACTOR * len(cases))
            kept.append(Band(ranges, cases, _checked(space, orders), replay))
        else:
            skipped.append(label(ranges))
            unused = unused or space is not None
    if unused and not kept:
        raise UserError(
            f"nothing to tune: with its starting values the solver does not read "
            f"{', '.join(wanted)}; choose others with --set"
        )
    if not kept:
        raise UserError(
            f"too few cases: a band needs {FEWEST_CASES} to search on, and a folder of inputs "
            "needs as many again to hold back"
        )
    measure = args.measure or problem.measure or DEFAULT_MEASURE
    typed = tuple(args.command) or settings.command if solver.command else ()
    return Plan(setup, solver, tuple(wanted), tidy(start), source, kept, skipped, measure, typed)


def _checked(space: Space, orders: Sequence[tuple[str, str]]) -> Space:
    """With the orders whose parameters it has. A built-in solver takes names in any case."""
    names = {name.lower(): name for name in space.dimensions} | {n: n for n in space.dimensions}
    found = ([names.get(name) or names.get(name.lower()) for name in pair] for pair in orders)
    space = space._replace(orders=[(low, high) for low, high in found if low and high])
    cube = Cube(space)
    if len(cube.names) > MOST_PARAMETERS or sum(map(len, cube.choices.values())) > MOST_CHOICES:
        raise UserError(
            f"tune takes {MOST_PARAMETERS} parameters and {MOST_CHOICES:,} choices at most"
        )
    if space.orders and not len(cube.legal(cube.anywhere(RANDOM_DRAWS, np.random.default_rng(0)))):
        rules = " and ".join(f"{low} below {high}" for low, high in space.orders)
        raise UserError(f"the ranges leave next to no room for {rules}")
    return space


def _source(args: argparse.Namespace, contest: Contest, scope: Ranges, fixed: Ranges) -> CaseSource:
    problem, generator, folder = contest.problem, contest.problem.generator, args.inputs
    if folder is None and not (generator and args.seeds):
        folder = contest.inputs
    chosen = _chosen(args, problem, folder)
    if folder is None and generator:
        if fixed and not generator.fixable:
            select(problem, "0", None, fix=args.fix)  # refuses what the generator cannot fix
            generator = Fixing(generator, {name: low for name, (low, _) in fixed.items()})
        if not chosen:
            next(generator.spread(scope, 0))  # refuses a range that no case has
        return Generated(generator, scope, args.cases, chosen)
    files = select(problem, None, folder, args.only, args.fix)
    return Files(within(files, alike(chosen or ())), args.cases, chosen, problem.input_features)


def _earlier_sources(args: argparse.Namespace, contest: Contest) -> Iterator[CaseSource]:
    """The folder of inputs, which a study may have begun on before the contest had a generator.

    In format 1, a file's key took no notice of its spacing.
    """
    problem = contest.problem
    if folder := args.inputs or contest.settings.inputs:
        files, chosen = select(problem, None, folder, args.only), _chosen(args, problem, folder)
        yield Files(files, args.cases, chosen, problem.input_features)
        files, chosen = (
            [case._replace(key=words_key(problem.input_of(case))) for case in cases]
            for cases in (files, chosen or ())
        )
        yield Files(files, args.cases, chosen, problem.input_features)


def _chosen(args: argparse.Namespace, problem: Problem, folder: Path | None) -> list[Case] | None:
    return None if args.seeds is None else select(problem, args.seeds, folder, args.only, args.fix)
