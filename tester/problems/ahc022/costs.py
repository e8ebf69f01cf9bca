"""Where the cost of an accepted game goes. `base` and `travel` make up `measurement`."""

from ahc022.solver.rules import FIXED_COST, WRONG_FACTOR, reading_cost
from ahc022.tester.core.conditions import Column
from ahc022.tester.core.problem import Columns, Cost, Costs


def _base(of: Columns) -> Column:
    return of("count") * reading_cost(0, 0)


def _placement_share(of: Columns) -> Column:
    return of("placement") / (of("placement") + of("measurement") + FIXED_COST)


COSTS = Costs(
    figures=(
        Cost("placement", "placement", lambda of: of("placement"), brief=True),
        Cost("measurement", "measurement", lambda of: of("measurement"), brief=True),
        Cost("base", "", _base),
        Cost("placement_share", "share", _placement_share, "percent"),
        Cost("travel", "travel", lambda of: of("measurement") - _base(of)),
        Cost("readings", "readings", lambda of: of("count"), brief=True),
        Cost("readings_per_wormhole", "per exit", lambda of: of("count") / of("N"), "fixed", 1),
        Cost("wrong", "wrong", lambda of: of("wrong"), "fixed", 2, brief=True),
        Cost("lost_to_wrong", "lost", lambda of: 1 - WRONG_FACTOR ** of("wrong"), "percent", 1),
    ),
    legend=(
        "Means of the accepted games. share: placement's part of the whole cost. travel: the part "
        "of measurement that is paid for distance. lost: the score that wrong answers took."
    ),
    parts=("placement", "measurement"),
)
