"""From `tune`'s command line and the settings file to the plan of a study."""

import argparse

from ahc022.solver.errors import UserError
from ahc022.tester.batch.selection import select
from ahc022.tester.commands.options.batch import setup_from, solver_from, start_table
from ahc022.tester.commands.options.contest import Contest
from ahc022.tester.core.conditions import Ranges, parse_ranges
from ahc022.tester.tuning import specs
from ahc022.tester.tuning.bands import bands, label
from ahc022.tester.tuning.case_source import CaseSource, Files, Generated
from ahc022.tester.tuning.params_file import tidy
from ahc022.tester.tuning.plan import Band, Plan

FEWEST_CASES = 2
MOST_CASES = 100_000
REPLAY_FACTOR, LEAST_REPLAY = 3, 30


def make_plan(args: argparse.Namespace, contest: Contest) -> Plan:
    if max(args.cases, args.replay or 0) > MOST_CASES:
        raise UserError(f"--cases and --replay take at most {MOST_CASES:,}")
    problem, settings = contest.problem, contest.settings
    setup, solver = setup_from(args, contest), solver_from(args, contest, warm=True)
    scope = parse_ranges([*args.only, *args.fix], problem.features)
    source = _source(args, contest, scope)
    cut = bands(args.by, scope, problem, source.sample) if args.by else [scope]

    start = start_table(args, settings, solver)
    wanted = specs.gather(
        args.param, settings.keys.params if settings.describes(solver.command) else {}
    )
    if clash := wanted.keys() & {"rule", *cut[0]}:
        raise UserError(f"a parameter file cannot hold a parameter named {min(clash)}; rename it")
    make_space = specs.external_space
    if declared := solver.declared:
        make_space = declared.space
        wanted = wanted or declared.default_specs(args.set, banded=any(cut))

    kept, skipped, unused = [], [], False
    for ranges in cut:
        cases = source.search(ranges)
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
    return Plan(setup, solver, tuple(wanted), tidy(start), source, kept, skipped)


def _source(args: argparse.Namespace, contest: Contest, scope: Ranges) -> CaseSource:
    problem, folder = contest.problem, args.inputs
    if folder is None and not (problem.generator and args.seeds):
        folder = contest.inputs
    chosen = (
        None if args.seeds is None else select(problem, args.seeds, folder, args.only, args.fix)
    )
    if folder is None and (generator := problem.generator):
        next(generator.spread(scope, 0))  # refuses a range that no case has
        return Generated(generator, scope, args.cases, chosen)
    return Files(select(problem, None, folder, args.only, args.fix), args.cases, chosen)
