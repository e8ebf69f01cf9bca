"""What a study tells whoever is watching. This one ignores it all."""

from pathlib import Path

from ahc022.tester.core.game import Outcome
from ahc022.tester.tuning import Values
from ahc022.tester.tuning.plan import Plan
from ahc022.tester.tuning.search import Ended
from ahc022.tester.tuning.winner import Winner


class Watcher:
    """A `band` is a label."""

    def began(self, folder: Path, plan: Plan, trials: int) -> None:
        """`trials` were stored already."""

    def idle(self, parameter: str, games: int) -> None:
        """It changed no score in that many games."""

    def game(self, outcome: Outcome) -> None: ...

    def trial(self, band: str, ended: Ended, leader: Winner, done: float) -> None:
        """`done` is the share of the budget that is spent."""

    def used_up(self, band: str) -> None:
        """Every set of values has played every case."""

    def replaying(self, band: str, winner: Values, cases: int) -> None: ...
