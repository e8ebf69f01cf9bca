"""What a run, a race or a sweep tells whoever is watching."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ahc022.tester.core.case import Case
from ahc022.tester.core.game import Outcome
from ahc022.tester.stats.paired import Interval
from ahc022.tester.store.run import Run


class Round(NamedTuple):
    """One case, with each player's game on it. A plain run has one player.

    lead: in a race, the mean difference so far, where the test looks at it.
    is_won: in a race, the current solver has just become clearly better.
    leader, dropped: in a sweep, the player that leads, and those that this round has put out.
    """

    number: int
    case: Case
    games: Mapping[int, Outcome]
    lead: Interval | None = None
    leader: int = 0
    dropped: Sequence[int] = ()
    is_won: bool = False


class Listener:
    """Hears about the games as they are played. This base class does nothing."""

    def began(self, runs: Sequence[Run], opponent: str = "") -> None:
        """Called once, with the runs that will store the games."""

    def round(self, round: Round) -> None:
        """Called after each round, when its games are saved."""
