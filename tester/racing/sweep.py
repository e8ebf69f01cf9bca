"""Several sets of values for one solver. Those that are clearly behind stop playing."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ahc022.solver.errors import UserError
from ahc022.solver.table import Value
from ahc022.tester.play.batch import Batch
from ahc022.tester.play.listener import Listener, Round
from ahc022.tester.play.request import rule_of
from ahc022.tester.project.build import used_by_build
from ahc022.tester.racing.turns import Tally, Turns
from ahc022.tester.stats import Floats
from ahc022.tester.stats.measures import Scale
from ahc022.tester.stats.paired import Interval
from ahc022.tester.stats.sequential import Decision, SequentialTest

MOST_COMBINATIONS = 64
Combination = Mapping[str, Value]


class Standing(NamedTuple):
    """One player's result. `mean` is over its own cases, and `gap` is from the winner on those."""

    player: int
    cases: int
    failed: int
    mean: float
    gap: Interval
    verdict: str
    dropped: bool


class Sweep:
    """One sweep. Any player may take the lead, so its test allows for every pair of them."""

    def __init__(self, turns: Turns, scale: Scale, combinations: Sequence[Combination]) -> None:
        self.turns, self.combinations, players = turns, combinations, len(turns.players)
        self.runs = [player.writer.run for player in turns.players if player.writer]
        self.names = [run.name for run in self.runs]
        self.test = SequentialTest(len(turns.cases), tests=math.comb(players, 2))
        self.tally = Tally(turns, scale)
        self.playing, self.leader = set(range(players)), 0

    @property
    def best(self) -> str:
        """The name of the winner's run."""
        return self.names[self.leader]

    def play(self, listener: Listener) -> None:
        """Play the sweep. A player that was dropped unfairly plays its missing rounds last."""
        cases = self.turns.cases
        for round in self.turns.rounds(lambda _, player: player in self.playing):
            self.tally.add(round, games := self.turns.outcomes[round])
            dropped = self._drop() if self.test.looks_at(round + 1) else []
            listener.round(Round(round + 1, cases[round], games, None, self.leader, dropped))
        while back := self._wronged():
            self.playing |= back
            for round in self.turns.rounds(lambda _, player: player in self.playing):
                games = self.turns.outcomes[round]
                if new := {p: game for p, game in games.items() if not self.tally.played[p, round]}:
                    self.tally.add(round, new)
                    listener.round(Round(round + 1, cases[round], new, None, self.leader))
            self._lead(self.tally.values())
        runs = dict(zip(self.names, self.runs, strict=True))
        common = {"opponent": self.best, "measure": self.tally.scale.measure}
        for row in self.rows():
            runs[row["name"]].note_verdict(row | common)

    def rows(self) -> list[dict[str, Any]]:
        """A plain dict for each combination, best first."""
        sign = self.tally.scale.sign
        return [
            {"name": self.names[each.player], "values": dict(self.combinations[each.player])}
            | {"cases": each.cases, "failed": each.failed, "mean": sign * each.mean}
            | each.gap.signed(sign).to_json()
            | {"verdict": each.verdict, "dropped": each.dropped}
            for each in self.results()
        ]

    def results(self) -> list[Standing]:
        """Each player's result: the winner first, and those that were dropped last."""
        values = self.tally.values()
        results = []
        for player, played in enumerate(self.tally.played):
            against, cases = self._against_leader(player, values), int(played.sum())
            dropped = cases < len(played)
            verdict = "worse" if dropped or against.sign < 0 else "no clear difference"
            results.append(
                Standing(
                    player,
                    cases,
                    int(np.isnan(self.tally.scores[player, played]).sum()),
                    float(values[player, played].mean()),
                    against.difference,
                    "best" if player == self.leader else verdict,
                    dropped,
                )
            )
        return sorted(results, key=lambda r: (r.player != self.leader, r.dropped, -r.gap.mean))

    def _drop(self) -> list[int]:
        values = self.tally.values()
        self._lead(values)
        if self.tally.rounds == self.test.planned:
            return []
        behind = [p for p in self.playing if self._against_leader(p, values).sign < 0]
        self.playing -= set(behind)
        return sorted(behind)

    def _lead(self, values: Floats) -> None:
        self.leader = max(sorted(self.playing), key=lambda player: values[player].mean())

    def _against_leader(self, player: int, values: Floats) -> Decision:
        played = self.tally.played[player, : values.shape[1]]
        shared = (values[player] - values[self.leader])[played]
        return self.test.course(shared).after(len(shared))

    def _wronged(self) -> set[int]:
        """The dropped players to bring back, as later failures undo half of the winner's lead."""
        values, failure_cost = self.tally.values(), self.tally.failure_cost()
        failed = np.isnan(self.tally.scores[self.leader])
        return {
            player
            for player, played in enumerate(self.tally.played)
            if player not in self.playing
            and 2 * failure_cost * np.mean(failed & ~played)
            >= np.nanmean(values[self.leader] - values[player])
        }


def combinations_of(choices: Mapping[str, Iterable[Value]]) -> list[Combination]:
    """Every way to take one value of each parameter."""
    if any(isinstance(each, str) or not isinstance(each, Iterable) for each in choices.values()):
        raise UserError('a sweep takes a list of values for each parameter, as in {"T": [1, 2]}')
    lists = [list(dict.fromkeys(values)) for values in choices.values()]
    count = math.prod(map(len, lists))
    if count < 2:
        raise UserError("--sweep needs two values or more, as in T=1,2; for one, use --set")
    if count > MOST_COMBINATIONS:
        raise UserError(
            f"--sweep plays at most {MOST_COMBINATIONS} combinations, and these values give "
            f"{count:,}; `ahc022 tune` searches a large space in far fewer games"
        )
    return [rule_of(dict(zip(choices, values, strict=True))).values for values in product(*lists)]


def add_versions(batch: Batch, combinations: Sequence[Combination]) -> list[int]:
    """Build a version for each set of values that the build uses. Gives each combination's."""
    built = used_by_build(batch.request.solver, combinations[0])
    varied = combinations[0].keys() - built
    wanted = [tuple((name, values[name]) for name in built) for values in combinations]
    numbers = {
        each: batch.add(batch.request.version(varied, dict(each))) for each in dict.fromkeys(wanted)
    }
    return [numbers[each] for each in wanted]
