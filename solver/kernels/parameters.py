"""The joint decoder's parameters. Each line declares one, and gives it a place in the record.

`policy` and `offsets` have the formulas that they enter.
"""

from typing import Any, TypeVar, cast

from ahc022.solver.kernels.record import Number, Record
from ahc022.solver.params import Param, Settings, number

MAX_SHORTLIST = 32

T = TypeVar("T", int, float)

PLAYERS = ("joint", "ripples", "raced")  # self-play runs this decoder, whichever plays after it
JOINT = ("joint",)  # for those that self-play sets for itself
PARAMS: dict[str, Param[Any]] = {}


class _Setting(Number):
    def __init__(self, default: float, *declaration: Any, **options: Any) -> None:
        super().__init__(type(default))
        self.declaration: tuple[Any, ...] = (default, *declaration)
        self.options: dict[str, Any] = {"parts": PLAYERS} | options

    def __set_name__(self, owner: type, name: str) -> None:
        super().__set_name__(owner, name)
        PARAMS[name] = number(name, *self.declaration, **self.options)


def setting(default: T, low: float, high: float, doc: str, **options: Any) -> T:
    """As `params.number`, with the member's name for its own."""
    return cast(T, _Setting(default, low, high, doc, **options))


class Policy(Record):
    # Beliefs
    leak = setting(
        0.0007, 1e-5, 0.5, "share of its own term left in a message", tune=(1e-4, 0.02), log=True,
        parts=(*PLAYERS, "reference"),
    )  # fmt: skip
    negligible = setting(5e-4, 0, 0.01, "ignore exits with less than this share of a row's doubt")
    rest = setting(
        1, 1, 100, "unread and settled rows take part in one sweep of so many", parts=JOINT
    )
    stay = setting(1.0, 0, 1, "below 1, keep a row while it is this near the best", parts=JOINT)

    # The offset
    slack = setting(0.6, 0.05, 1, "share of a tile's bound that is believed", parts=JOINT)
    shortlist = setting(10, 1, MAX_SHORTLIST, "offsets whose nats are found exactly", parts=JOINT)
    near = setting(0.7, 0, 1, "least promise on the shortlist, as a share of the best", parts=JOINT)
    settling = setting(0.12, 0, 10, "nats that it is worth to cut a doubt by e", tune=(0, 2.5))
    settled = setting(0.04, 1e-4, 1, "doubt that counts as none", tune=(0.002, 0.1), log=True)
    overhead = setting(0.25, -0.2, 20, "mean costs added to an open row's cost", tune=(0, 1.5))
    overhead_late = setting(0.5, -0.2, 20, "the same for a settled row", tune=(0, 3))
    toll = setting(0.0, 0, 1000, "added to an offset's cost by each first reading", tune=(0, 30))

    # The row
    bonus = setting(2.3, -5, 5, "log bonus for a half-settled row", tune=(0, 3))
    bonus_at = setting(0.8, -5, 5, "log odds at which a row is half settled", tune=(-0.5, 2.5))
    bonus_width = setting(1.5, 0.1, 10, "spread of the bonus, in log odds", tune=(1, 3.5))
    bonus_unread = setting(0.22, -5, 5, "log bonus for an unread row", tune=(-0.2, 0.5))
    bonus_broad = setting(0.38, -5, 5, "log bonus for testing many exits at once", tune=(0, 0.6))
    bonus_crowd = setting(0.55, -5, 5, "log bonus for testing crowded exits", tune=(0, 1))
    bonus_entropy = setting(-0.13, -5, 5, "log bonus for each nat of a row's entropy")
    bonus_settling = setting(-0.2, -5, 5, "log bonus for a reading that confirms, not searches")
    cost_power = setting(2.05, 0, 5, "power of the cost in a row's worth", tune=(0.7, 2.8))

    # The ending
    stop = setting(
        3.6, 0.1, 100, "leave a row below this nats per cost, times the total cost",
        tune=(1.5, 12), log=True, parts=(*PLAYERS, "reference"),
    )  # fmt: skip
    stop_slope = setting(2.1, 0, 100, "added to stop for each nat per doubt", tune=(0, 5))

    # Self-play
    pull_settling = setting(
        0.0, 0, 5, "as settling, for the pull on the field", tune=(0, 0.6), parts=("ripples",)
    )

    def fill(self, settings: Settings) -> None:
        for param in PARAMS.values():
            setattr(self, param.name, settings[param])
