"""The joint decoder's method in plain numpy: the textbook, and the place to try a policy.

The tests hold the kernels to these functions. It leaves out their sieves and their fitted bonuses,
and is some twenty times slower.

i, k: wormholes. j: exits. o: offsets. b: bins, which are ranges of readings.
"""

import numpy as np

from ahc022.solver.assignment import best_assignment
from ahc022.solver.board import Board, Floats, Ints
from ahc022.solver.kernels.parameters import PARAMS
from ahc022.solver.likelihood import bin_chances, chances, update
from ahc022.solver.params import Settings
from ahc022.solver.rules import FIXED_COST, placement_cost

LEAK, STOP = PARAMS["leak"], PARAMS["stop"]
SHORTLIST = 12  # offsets whose information is worked out
MOVED = 0.1  # a row is appraised again when its beliefs have moved by this share of its doubt


def propagate(likelihood: Floats, claim: Floats, leak: float) -> tuple[Floats, Floats]:
    """One round of belief propagation for "each exit has one wormhole": (beliefs, new claims).

        open[i, j]   = 1 / Σ_{k≠i} claim[k, j]
        belief[i, j] ∝ likelihood[i, j] · open[i, j]
        claim[i, j]  = likelihood[i, j] / Σ_{l≠j} likelihood[i, l] · open[i, l]

    Each "≠" leaves in a share `leak` of the term itself, which keeps the messages finite.
    """
    weight = likelihood / (claim.sum(axis=0) - (1 - leak) * claim)
    mass = weight.sum(axis=1, keepdims=True)
    return weight / mass, (likelihood / (mass - (1 - leak) * weight)).clip(1e-20, 1e10)


def with_cycles(beliefs: Floats, likelihood: Floats) -> Floats:
    """Propagation is far too sure of swaps between confident rows, so put their odds back.

    With move[i, k] the odds that row i belongs at row k's exit, row i is there if k is at i's, or
    at the exit of a third row that is: move[i, k] · (move[k, i] + Σ_l move[k, l] · move[l, i]).
    """
    rows = np.flatnonzero(beliefs.max(axis=1) > 0.5)
    homes = beliefs[rows].argmax(axis=1)
    sure = beliefs[rows, homes, None]
    move = likelihood[np.ix_(rows, homes)] / likelihood[rows, homes, None]
    np.fill_diagonal(move, 0)
    back = sure * move + (sure * move) @ (sure * move)
    raised = beliefs.copy()
    cycles = np.minimum(move * back.T, 1) * sure
    raised[np.ix_(rows, homes)] = np.maximum(beliefs[np.ix_(rows, homes)], cycles)
    return raised / raised.sum(axis=1, keepdims=True)


def entropy(chance: Floats) -> Floats:
    """-Σ p ln p along the last axis, in nats."""
    return -(chance * np.log(np.maximum(chance, 1e-300))).sum(axis=-1)


def information(belief: Floats, seen: Ints, in_bin: Floats) -> Floats:
    """The nats that a reading at each offset gives about one wormhole's exit.

    H(bin) - H(bin | exit), where P(b | j, o) = in_bin[seen[j, o], b]
    """
    given_exit = in_bin[seen]
    return entropy(np.tensordot(belief, given_exit, 1)) - belief @ entropy(given_exit)


class Decoder:
    """Reads the wormhole and offset with the most nats per cost.

    It stops when a nat costs more than the total cost over `stop`. A doubt d about a swap loses
    36% of the score with chance d, and it takes about a nat per unit of d to remove it.
    """

    def __init__(self, board: Board, settings: Settings) -> None:
        N, S = board.layout.N, board.layout.S
        self.board, self.leak, self.stop = board, settings[LEAK], settings[STOP]
        self.chances, (in_bin, _) = chances(S), bin_chances(S)
        reached = in_bin[np.unique(board.field)].max(axis=0) > 1e-9
        self.in_bin = np.ascontiguousarray(in_bin[:, reached])
        self.signal = (board.seen - board.seen.mean(axis=0)) / S
        self.spent = float(placement_cost(board.field.tolist()) + FIXED_COST)
        self.likelihood, self.claim = np.ones((N, N)), np.full((N, N), 1 / N)
        self.beliefs = np.full((N, N), 1 / N)
        self.appraised = np.zeros((N, N))  # each row's beliefs when it was last appraised
        self.rate, self.offset = np.zeros(N), np.zeros(N, int)

    def choose(self) -> tuple[int, int] | None:
        doubt = 1 - self.beliefs.max(axis=1)
        moved = abs(self.beliefs - self.appraised).sum(axis=1) > MOVED * doubt + 1e-5
        for i in np.flatnonzero(moved):
            self.appraised[i] = self.beliefs[i]
            self.rate[i], self.offset[i] = self.appraise(self.beliefs[i])
        wanted = (self.rate * self.spent > self.stop) | ((doubt > 0.1) & (self.rate > 1e-12))
        best = int((self.rate * wanted).argmax())
        return (best, int(self.offset[best])) if wanted.any() else None

    def appraise(self, belief: Floats) -> tuple[float, int]:
        """One row's best rate of nats per cost, and its offset. To try a policy, change this."""
        live = belief > 1e-3 * (1 - belief.max())
        belief = belief[live] / belief[live].sum()
        signal, costs = self.signal[live], self.board.costs
        # Half the variance of the signal is the information while that is small.
        half_variance = (belief @ signal**2 - (belief @ signal) ** 2) / 2
        promise = half_variance / (1 + half_variance / (entropy(belief) + 1e-9)) / costs
        shortlist = np.argpartition(-promise, SHORTLIST)[:SHORTLIST]
        seen = self.board.seen[np.ix_(live, shortlist)]
        rates = information(belief, seen, self.in_bin) / costs[shortlist]
        return float(rates.max()), int(shortlist[rates.argmax()])

    def observe(self, wormhole: int, offset: int, value: int) -> None:
        self.spent += self.board.costs[offset]
        update(self.likelihood[wormhole], self.chances[value, self.board.seen[:, offset]])
        for _ in range(2):
            beliefs, self.claim = propagate(self.likelihood, self.claim, self.leak)
        self.beliefs = with_cycles(beliefs, self.likelihood)

    def answer(self) -> list[int]:
        return best_assignment(np.log(self.likelihood))
