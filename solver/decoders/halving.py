"""Decode each wormhole by prediction with expert advice, the exits being the experts.

A question is an offset and a threshold. Each exit predicts hot or cold from the field, and the
reading is repeated until its side is clear. Questions split the leaders: the live experts with the
fewest wrong calls. A lone leader is checked against its rivals until the rule has nothing more to
learn. If no expert is left, the wormhole starts again.
"""

import math
import random
from collections.abc import Callable, Generator, Iterator

import numpy as np

from ahc022.solver.assignment import best_assignment
from ahc022.solver.board import Board, Floats, Ints
from ahc022.solver.decoders._classic import SHARE
from ahc022.solver.decoders._experts import (
    Advice,
    BinomialWeight,
    Conservative,
    Halving,
    Randomised,
)
from ahc022.solver.decoders._spread import Spread
from ahc022.solver.likelihood import chances, update
from ahc022.solver.params import Settings, choice, number

PARTS = ("halving",)
C = number(
    "halving_c",
    Randomised.BEST_C,
    0,
    0.5,
    "the vote share below which the randomised rule never predicts hot",
    parts=PARTS,
)
K = number("halving_k", 1, 0, 10, "faults that the binomial rule forgives", parts=PARTS)
RULES: dict[str, Callable[[int, Settings], Halving]] = {
    "halving": lambda n, settings: Halving(n),
    "conservative": lambda n, settings: Conservative(n),
    "randomised": lambda n, settings: Randomised(n, settings[C]),
    "binomial": lambda n, settings: BinomialWeight(n, settings[K]),
}
RULE = choice("halving_rule", "halving", RULES, "how experts vote and are dropped", parts=PARTS)
CLEAR = number(
    "halving_clear",
    3.0,
    0,
    20,
    "nats of evidence that settle a question as predicted",
    tune=(0.5, 6),
    parts=PARTS,
)
SURPRISE = number(
    "halving_surprise",
    2.0,
    0,
    10,
    "further nats that settle a question against the prediction",
    tune=(0, 4),
    parts=PARTS,
)

Reading = tuple[int, int]


class Decoder:
    def __init__(self, board: Board, settings: Settings) -> None:
        self.N, self.seen, self.chances = board.layout.N, board.seen, chances(board.layout.S)
        self.settings, self.spread = settings, Spread(board)
        self.coin = random.Random(0)
        self.wrong_calls = np.zeros((self.N, self.N))  # [wormhole, exit], whatever the rule forgave
        self.evidence = np.ones(self.N)  # the likelihoods from the open question alone
        self.left = 0  # of the open wormhole's readings
        self.plan = (reading for i in range(self.N) for reading in self._decode(i))

    def choose(self) -> Reading | None:
        return next(self.plan, None)

    def observe(self, wormhole: int, offset: int, value: int) -> None:
        update(self.evidence, self.chances[value][self.seen[:, offset]])
        self.left -= 1

    def answer(self) -> list[int]:
        return best_assignment(-self.wrong_calls)

    def _decode(self, wormhole: int) -> Iterator[Reading]:
        self.left = self.settings[SHARE]
        while self.left and not (yield from self._attempt(wormhole)):
            pass

    def _attempt(self, wormhole: int) -> Generator[Reading, None, bool]:
        """Question a fresh panel of experts. False if none of them is left."""
        rule = RULES[self.settings[RULE]](self.N, self.settings)
        wrong_calls = self.wrong_calls[wormhole]
        while self.left:
            live = rule.weights() > 0
            if not live.any():
                return False
            leaders = _best(live, wrong_calls)
            weights = leaders.astype(np.float64)
            if checking := np.count_nonzero(leaders) == 1:
                rivals = live ^ leaders if live.sum() > 1 else _best(~live, wrong_calls)
                weights += rivals / rivals.sum()
            column = self.spread.variance(weights).argmax()
            advice = _split(self.spread.seen[:, column], weights)
            if advice is None:
                break
            predicted = self.coin.random() < rule.chance_of_hot(advice)
            reading = wormhole, self.spread.offsets[column]
            hot = yield from self._ask(reading, advice, weights > 0, predicted)
            wrong_calls += advice != hot
            faults = rule.faults[live]
            rule.learn(advice, hot)
            if checking and advice[leaders] == hot and (rule.faults[live] == faults).all():
                break
        return True

    def _ask(
        self, reading: Reading, advice: Advice, voting: Advice, predicted: bool
    ) -> Generator[Reading, None, bool]:
        """Repeat a reading until it is clear whether it is hot, or the readings run out."""
        agreeing = (voting & (advice == predicted)).nonzero()[0]
        opposing = (voting & (advice != predicted)).nonzero()[0]
        clear, surprise = self.settings[CLEAR], self.settings[SURPRISE]
        self.evidence[:] = 1
        while True:
            yield reading
            lead = math.log(self.evidence[agreeing].max() / self.evidence[opposing].max())
            if not (self.left and -clear - surprise < lead < clear):
                return predicted == (lead >= 0)


def _best(experts: Advice, wrong_calls: Floats) -> Advice:
    return experts & (wrong_calls == wrong_calls[experts].min())


def _split(temperatures: Ints, weights: Floats) -> Advice | None:
    """Who says hot, by a threshold in a wide gap with much weight on each side, if any."""
    voters = weights.nonzero()[0]
    voters = voters[temperatures[voters].argsort(kind="stable")]
    rising, below = temperatures[voters], weights[voters].cumsum()
    merit = (rising[1:] - rising[:-1]) * below[:-1] * (below[-1] - below[:-1])
    cut = merit.argmax()
    return temperatures > (rising[cut] + rising[cut + 1]) / 2 if merit[cut] > 0 else None
