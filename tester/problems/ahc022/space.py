"""The search space of our own solver, from the declarations of its parameters."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from ahc022.solver.params import Param
from ahc022.solver.rules import LIMITS, Layout
from ahc022.solver.settings import DECODER, PARAMS, PATTERN, PRESET, checked, find, resolve
from ahc022.solver.table import Rule, Table, parse_assignments
from ahc022.tester.core.case import Case
from ahc022.tester.tuning import Values
from ahc022.tester.tuning.space import Choices, Dimension, Space, common, numbers, parse

ALL = "all"
SWITCHES = (PRESET.name, PATTERN.name, DECODER.name)
"""The parameters that decide which others are read."""


def default_specs(assignments: Sequence[str], banded: bool) -> dict[str, str]:
    """Every tunable parameter and, in a band, the pattern too unless `--set` has chosen it."""
    [pinned] = checked([parse_assignments(assignments)])
    free = banded and pinned.values.get(PATTERN.name, "auto") == "auto"
    return dict.fromkeys([ALL, PATTERN.name] if free else [ALL], "")


def space(specs: Mapping[str, str], start: Table, cases: Sequence[Case]) -> Space:
    """The space of the specs. An empty one is the declared range; `all` adds every parameter."""
    named = {find(name).name: spec for name, spec in specs.items() if name.lower() != ALL}
    wanted = dict(named)
    if len(named) < len(specs):
        declared = (p.name for p in PARAMS.values() if p.tune or p.choices)
        wanted = {name: "" for name in declared if name not in SWITCHES} | named
    order = sorted(wanted, key=lambda name: name not in SWITCHES)
    dimensions = {name: _dimension(PARAMS[name], wanted[name]) for name in order}
    sizes = {tuple(int(case.features[name]) for name in LIMITS) for case in cases}
    layouts = [Layout(L, N, S, exits=()) for L, N, S in sizes]
    in_use: dict[tuple[Any, ...], set[str]] = {}

    def parts(values: Values) -> set[str]:
        """The patterns and decoders that play any of the cases."""
        switches = {name: values[name] for name in SWITCHES if name in values}
        if (key := tuple(switches.items())) not in in_use:
            each = [resolve(layout, [*start, Rule(switches)]) for layout in layouts]
            in_use[key] = {settings[part] for settings in each for part in (PATTERN, DECODER)}
        return in_use[key]

    def matters(name: str, earlier: Values) -> bool:
        return not PARAMS[name].parts or not parts(earlier).isdisjoint(PARAMS[name].parts)

    free = {k: v.choices for k, v in dimensions.items() if k in SWITCHES and isinstance(v, Choices)}
    ways = [dict(zip(free, map(str, way), strict=True)) for way in product(*free.values())]
    dimensions = {k: v for k, v in dimensions.items() if any(matters(k, way) for way in ways)}
    each = [resolve(layout, start) for layout in layouts]
    known = common([{name: settings[PARAMS[name]] for name in dimensions} for settings in each])
    return Space(dimensions, known, matters)


def _dimension(param: Param[Any], spec: str) -> Dimension:
    if not spec and param.choices:
        return Choices([choice for choice in param.choices if choice != "auto"])
    if not spec:
        low, high = param.tune or (param.low, param.high)
        return numbers(param.name, low, high, _kind(param), param.log)
    dimension = parse(param.name, f"{spec}," if param.choices else spec, _kind(param))
    if isinstance(dimension, Choices):
        choices = (param.parse(str(choice)) for choice in dimension.choices)
        return Choices(list(dict.fromkeys(choices)))
    low, high = param.parse(dimension.low), param.parse(dimension.high)
    if spec.count(":") == 2 and not dimension.log:
        return dimension  # in steps
    return numbers(param.name, low, high, _kind(param), dimension.log or (param.log and low > 0))


def _kind(param: Param[Any]) -> type:
    return type(param.default)
