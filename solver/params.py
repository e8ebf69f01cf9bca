"""Parameters. Each is declared once, beside the code that uses it:

    HEIGHT = number("hot_height", 1000, 1, 1000, "temperature of the hot cell")
    ...
    settings[HEIGHT]

`--set`, its help and the tuner's search space all come from these declarations.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ahc022.solver import own_files
from ahc022.solver.errors import UserError
from ahc022.solver.table import Value

T = TypeVar("T", int, float, str)
Number = TypeVar("Number", int, float)


@dataclass(frozen=True)
class Param(Generic[T]):
    """`tune` is the range that the tuner searches by default; None leaves the parameter alone.

    `parts` names the patterns and decoders that read it; empty means that it always matters.
    With `from_file`, the value may also be a Python file that defines this name.
    """

    name: str
    default: T
    doc: str
    low: float = 0
    high: float = 0
    choices: tuple[str, ...] = ()
    tune: tuple[float, float] | None = None
    log: bool = False
    parts: tuple[str, ...] = ()
    from_file: str = ""

    @property
    def domain(self) -> str:
        if self.choices:
            return "one of " + ", ".join(self.choices) + (", or FILE.py" if self.from_file else "")
        kind = "an integer" if isinstance(self.default, int) else "a number"
        return f"{kind} from {self.low:g} to {self.high:g}"

    def parse(self, value: Value) -> T:
        if self.from_file and own_files.is_file_name(value):
            name = own_files.full_name(str(value))
            own_files.member(name, self.from_file)
            return type(self.default)(name)
        text = str(value).lower()
        try:
            parsed = type(self.default)(text)
            if text in self.choices if self.choices else self.low <= float(text) <= self.high:
                return parsed
        except ValueError:
            pass
        raise UserError(f"{self.name} must be {self.domain}, got {value!r}")


DECLARED: dict[str, Param[Any]] = {}


def number(
    name: str,
    default: Number,
    low: float,
    high: float,
    doc: str,
    *,
    tune: tuple[float, float] | None = None,
    log: bool = False,
    parts: tuple[str, ...] = (),
) -> Param[Number]:
    """Declare an integer or a float, by the type of its default."""
    return _declare(Param(name, default, doc, low, high, tune=tune, log=log, parts=parts))


def choice(
    name: str,
    default: str,
    choices: Iterable[str],
    doc: str,
    *,
    parts: tuple[str, ...] = (),
    from_file: str = "",
) -> Param[str]:
    options = tuple(choices)
    return _declare(Param(name, default, doc, choices=options, parts=parts, from_file=from_file))


def _declare(param: Param[T]) -> Param[T]:
    if param.name in DECLARED:
        raise UserError(f"the parameter {param.name} is declared twice; rename one of them")
    if not (param.name.isidentifier() and param.name.islower()):
        raise UserError(f"a parameter's name must be in lower case, with no spaces: {param.name!r}")
    param.parse(param.default)
    DECLARED[param.name] = param
    return param


class Settings:
    """The parameters' values for one case."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.values = values

    def __getitem__(self, param: Param[T]) -> T:
        return self.values.get(param.name, param.default)
