"""From the user's table to the settings for one case."""

from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from typing import Any

from ahc022.solver import own_files
from ahc022.solver.decoders import DECODERS
from ahc022.solver.errors import UserError
from ahc022.solver.formula import is_rounded
from ahc022.solver.params import DECLARED, Param, Settings, choice
from ahc022.solver.parts import read_file
from ahc022.solver.patterns import PATTERNS
from ahc022.solver.rules import LIMITS, Layout
from ahc022.solver.table import Rule, Table, Value, parse_table, values_for
from ahc022.solver.value_text import formula_in, marked_plain, plain

PRESET = choice("preset", "default", ["default", "classic"], "the shipped table to start from")
PATTERN = choice(
    "pattern", "auto", ["auto", *PATTERNS], "the field; auto is the preset's choice",
    from_file="make",
)  # fmt: skip
DECODER = choice(
    "decoder", "joint", DECODERS, "how readings are chosen and combined", from_file="Decoder"
)

PARAMS: Mapping[str, Param[Any]] = DECLARED  # all of ours; a user's file adds its own


def checked(table: Table) -> list[Rule]:
    """The table with every value parsed, or an error that names the bad one. Formulas stay."""
    for rule in table:  # first, since a user's file declares more parameters
        for name, value in rule.values.items():
            if name.lower() in (PATTERN.name, DECODER.name):
                _parsed(find(name), value)
    rules = []
    for rule in table:
        if unknown := rule.ranges.keys() - LIMITS.keys():
            raise UserError(f"only L, N and S take a range, not {min(unknown)}")
        params = [(find(name), value) for name, value in rule.values.items()]
        rules.append(Rule({param.name: _parsed(param, v) for param, v in params}, rule.ranges))
    return rules


def _parsed(param: Param[Any], value: Value) -> Value:
    if not isinstance(value, str):
        return param.parse(value)
    if param.choices:
        return marked_plain(param.parse(plain(value)), LIMITS)
    if (tree := formula_in(value, LIMITS)) is None:
        return param.parse(value)
    return f"round({value})" if isinstance(param.default, int) and not is_rounded(tree) else value


def resolve(layout: Layout, table: Table = ()) -> Settings:
    """Declared defaults, overridden by the preset's table, overridden by the user's."""
    features = {name: getattr(layout, name) for name in LIMITS}
    given = values_for(checked(table), features)
    chosen = {name: PARAMS[name].parse(value) for name, value in given.items()}
    if chosen.get(PATTERN.name) == "auto":
        del chosen[PATTERN.name]
    return Settings(values_for(preset(Settings(chosen)[PRESET]), features) | chosen)


def part(settings: Settings, param: Param[str]) -> Any:
    """The `make` of the chosen pattern, or the class of the chosen decoder."""
    name = settings[param]
    if own_files.is_file_name(name):
        return own_files.member(name, param.from_file)
    return (PATTERNS if param is PATTERN else DECODERS)[name]


@cache
def preset(name: str) -> list[Rule]:
    path = f"tables/{name}.toml"
    return checked(parse_table(read_file(path).decode(), path))


def find(name: str) -> Param[Any]:
    key = name.lower()
    if key in PARAMS:
        return PARAMS[key]
    hint = "".join(f" (did you mean {near}?)" for near in get_close_matches(key, PARAMS, 1))
    raise UserError(f"unknown parameter {name!r}{hint}; `ahc022 solve --help` lists them")
