"""What a study is asked to do: from the options of `tune` to its bands, cases and ranges."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule, Table, values_for
from ahc022.tester.core.case import Case
from ahc022.tester.core.conditions import Ranges, feature_named, parse_ranges
from ahc022.tester.core.files import digest
from ahc022.tester.core.game import Limits
from ahc022.tester.core.params_file import tidy
from ahc022.tester.play.request import Options, Request, as_list
from ahc022.tester.play.selection import select
from ahc022.tester.tuning.bands import bands, label
from ahc022.tester.tuning.case_source import (
    CaseSource,
    Fixing,
    Generated,
    InputFiles,
    WithCommandFeatures,
    alike,
    within,
)
from ahc022.tester.tuning.cube import Cube
from ahc022.tester.tuning.search import RANDOM_DRAWS
from ahc022.tester.tuning.slopes import Depends
from ahc022.tester.tuning.space import Space, external_space, gather, ordered

TRIALS, CASES = 100, 60
FEWEST_CASES = 2
MOST_CASES, MOST_PARAMETERS, MOST_CHOICES = 100_000, 200, 1000
REPLAY_FACTOR, LEAST_REPLAY = 3, 30


class StudyOptions(Options, total=False):
    """The options that `tune` adds. Each is like the command line's; `earlier` is `--from`."""

    games: int | None
    trials: int | None
    minutes: float | None
    by: str | Sequence[str]
    depends: str | Sequence[str]
    cases: int | None
    replay: int | None
    name: str | None
    earlier: str | None


class Band(NamedTuple):
    ranges: Ranges
    cases: list[Case]
    space: Space
    replay: int
    """How many fresh cases to replay its winner on."""
    depends: Depends

    @property
    def label(self) -> str:
        return label(self.ranges)


class Plan(NamedTuple):
    """varied: the parameters that are tuned. start: the baseline's.

    skipped: the labels of bands with too few cases, or nothing to tune.
    """

    request: Request
    limits: Limits
    varied: tuple[str, ...]
    start: Table
    source: CaseSource
    bands: list[Band]
    skipped: list[str]

    @property
    def cases(self) -> dict[str, str]:
        """A digest of each band's cases."""
        return {band.label: digest([case.identity for case in band.cases]) for band in self.bands}


def make_plan(
    request: Request, ranges: Mapping[str, Any], options: StudyOptions, begun: Mapping[str, Any]
) -> Plan:
    """`begun` is the identity of the study, if it is resumed. It keeps its cases and limits."""
    problem, size = request.problem, options.get("cases") or CASES
    if max(size, options.get("replay") or 0) > MOST_CASES:
        raise UserError(f"--cases and --replay take at most {MOST_CASES:,}")
    if not request.solver.command:  # a built-in solver is tuned inside the workers
        request = replace(request, given=request.given | {"warm": True})
    generator = problem.generator
    fixed = parse_ranges(
        request.fix, [*problem.features, *(generator.options if generator else ())]
    )
    scope = parse_ranges(request.only, problem.features)
    scope |= {name: span for name, span in fixed.items() if name in problem.features}
    limits = request.limits_over(Limits(*begun.get("limits", problem.limits)))
    plan_on = partial(_plan, request, limits, ranges, options, scope)
    plan = plan_on(_source(request, size, scope, fixed))
    if (
        begun
        and plan.cases != begun["cases"]
        and (folder := request.inputs or request.settings.inputs)
    ):
        with suppress(UserError):  # it may have begun before the contest had a generator
            if (earlier := plan_on(_files(request, folder, size))).cases == begun["cases"]:
                return earlier
    return plan


def _plan(
    request: Request,
    limits: Limits,
    ranges: Mapping[str, Any],
    options: StudyOptions,
    scope: Ranges,
    source: CaseSource,
) -> Plan:
    solver, settings, by = request.solver, request.settings, as_list(options.get("by", ()))
    cut = bands(by, scope, request.problem, source.sample) if by else [scope]
    listed = settings.keys.params if settings.describes(solver.command) else {}
    wanted, orders = ordered(gather((), ranges or listed))
    if clash := wanted.keys() & {"rule", *cut[0]}:
        raise UserError(f"a parameter file cannot hold a parameter named {min(clash)}; rename it")
    make_space = external_space
    if declared := solver.declared:
        make_space = declared.space
        given = [f"{name}={value}" for name, value in request.given.get("params", {}).items()]
        wanted = wanted or declared.default_specs(given, banded=any(cut))

    words = (word for words in as_list(options.get("depends", ())) for word in words.split(","))
    followed = [feature_named(w.strip(), request.problem.features) for w in words if w.strip()]
    kept, skipped, unused = [], [], False
    for spans in cut:
        cases = source.search(spans)
        space = make_space(wanted, request.table, cases) if len(cases) >= FEWEST_CASES else None
        if space and space.dimensions:
            for name, dimension in space.dimensions.items():
                for choice in getattr(dimension, "choices", ()):
                    values_for([Rule({name: choice})], cases[0].features)  # refuses a bad formula
            replay = options.get("replay") or max(LEAST_REPLAY, REPLAY_FACTOR * len(cases))
            depends = Depends(followed, *([c.features for c in x] for x in (cases, source.sample)))
            kept.append(Band(spans, cases, _checked(space, orders), replay, depends))
        else:
            skipped.append(label(spans))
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
    if followed:
        _check_depends(followed, kept)
    return Plan(request, limits, tuple(wanted), tidy(request.table), source, kept, skipped)


def _check_depends(names: Sequence[str], bands: Sequence[Band]) -> None:
    varied = {axis.name for band in bands for axis in band.depends.axes}
    if fixed := [name for name in names if name not in varied]:
        raise UserError(
            f"--depends {fixed[0]}: no value can follow this feature, because it is the same on "
            "all the cases of the search, or has no value on some"
        )
    if not any(Cube(band.space).movable for band in bands):
        raise UserError("--depends needs a parameter with a range. For choices, use --by")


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


def _source(request: Request, size: int, scope: Ranges, fixed: Ranges) -> CaseSource:
    problem, generator, folder = request.problem, request.problem.generator, request.inputs
    if folder is None and not (generator and request.seeds):
        folder = request.usual_inputs
    if folder or not generator:
        return _files(request, folder, size)
    if fixed and not generator.fixable:
        select(problem, "0", None, fix=request.fix)  # refuses what the generator cannot fix
        generator = Fixing(generator, {name: low for name, (low, _) in fixed.items()})
    if problem.command_features:
        generator = WithCommandFeatures(generator, problem)
    if not (chosen := _chosen(request, None)):
        next(generator.spread(scope, 0))  # refuses a range that no case has
    return Generated(generator, scope, size, chosen)


def _files(request: Request, folder: Path | None, size: int) -> InputFiles:
    problem, chosen = request.problem, _chosen(request, folder)
    files = select(problem, None, folder, request.only, request.fix)
    return InputFiles(within(files, alike(chosen or ())), size, chosen, problem.input_features)


def _chosen(request: Request, folder: Path | None) -> list[Case] | None:
    seeds = request.seeds
    return (
        None if seeds is None else select(request.problem, seeds, folder, request.only, request.fix)
    )
