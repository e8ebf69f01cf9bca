"""Parameters. Each is declared once, beside the code that uses it:

    HEIGHT = number("hot_height", 1000, 1, 1000, "temperature of the hot cell")
    ...
    settings[HEIGHT]

`--set`, its help and the tuner's search space all come from these declarations.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ahc022.solver.errors import UserError
from ahc022.solver.table import Value

T = TypeVar("T", int, float, str)
Number = TypeVar("Number", int, float)


@dataclass(frozen=True)
class Param(Generic[T]):
    """`tune` is the range that the tuner searches by default; None leaves the parameter alone.

    `parts` names the patterns and decoders that read it; empty means that it always matters.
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

    @property
    def domain(self) -> str:
        if self.choices:
            return "one of " + ", ".join(self.choices)
        kind = "an integer" if isinstance(self.default, int) else "a number"
        return f"{kind} from {self.low:g} to {self.high:g}"

    def parse(self, value: Value) -> T:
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
    DECLARED[name] = Param(name, default, doc, low, high, tune=tune, log=log, parts=parts)
    return DECLARED[name]


def choice(
    name: str, default: str, choices: Iterable[str], doc: str, *, parts: tuple[str, ...] = ()
) -> Param[str]:
    DECLARED[name] = Param(name, default, doc, choices=tuple(choices), parts=parts)
    return DECLARED[name]


class Settings:
    """The parameters' values for one case."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.values = values

    def __getitem__(self, param: Param[T]) -> T:
        return self.values.get(param.name, param.default)
