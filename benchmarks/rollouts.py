"""Measure what a better choice of readings could gain, by rollouts.

    python benchmarks/rollouts.py [--noise 1] [--states 200] [--rollouts 800]

A game is stopped at a random reading. There are three candidates for the next: the policy's own,
that row's next offset, and the next row. Each is played to the end many times by the policy, on
the same truths, drawn from the posterior, and the same noise, and the luck is taken out. A gain at
one reading, times the readings in a game, is the gain of a policy that chooses so throughout.

Choosing by half the rollouts, and scoring by the other half, gives what a rollout policy gains.
Choosing and scoring by the same ones flatters, and so bounds what a perfect choice would gain.
"""

import argparse

import numba
import numpy as np

from ahc022.solver.board import Board, Floats, Ints
from ahc022.solver.clock import Clock
from ahc022.solver.kernels import policy
from ahc022.solver.kernels.selfplay import roll_out
from ahc022.solver.kernels.state import Game
from ahc022.solver.luck import without_luck
from ahc022.solver.machine import compiled
from ahc022.solver.patterns import PATTERNS
from ahc022.solver.rules import clip
from ahc022.solver.selfplay import SelfPlay
from ahc022.solver.settings import PATTERN, resolve
from ahc022.tester.problems.ahc022.generator import generate
from ahc022.tester.stats.paired import mean_interval

FIRST_SEED, STATES_PER_CASE, SWAPS = 10_000, 10, 20_000
FIGURES = ["Always another candidate", "Choosing by rollouts", "A perfect choice, at most"]
MOVING = [
    "matching",
    "wormhole",
    "count",
    "measurement",
    "opened",
    "worth",
    "sure_then",
    "crowd",
    "toll",
]


@numba.njit
def walk(truth: Ints, likelihood: Floats, seed: int) -> None:
    """Metropolis swaps. The real truth is a draw from the posterior, so the walk needs no start."""
    np.random.seed(seed)
    for _ in range(SWAPS):
        i, k = np.random.randint(len(truth)), np.random.randint(len(truth))
        now = likelihood[i, truth[i]] * likelihood[k, truth[k]]
        if np.random.random() * now < likelihood[i, truth[k]] * likelihood[k, truth[i]]:
            truth[i], truth[k] = truth[k], truth[i]


def play_until(player: SelfPlay, seen: Ints, count: int) -> bool:
    """Start a game, and stop with a reading chosen. False if the game ends first."""
    game, N = player.game, player.layout.N
    truth = player.record.truth[:N] = player.random.permutation(N)
    compiled(policy.start)(game)
    while compiled(policy.choose)(game):
        if game.count == count:
            return True
        value = seen[truth[game.wormhole], game.offset] + player.random.choice(player.record.errors)
        compiled(policy.observe)(game, game.wormhole, game.offset, clip(int(value)))
    return False


def candidates(game: Game) -> list[tuple[int, int]]:
    """Changes the game."""
    found = [(game.wormhole, game.offset)]
    others = [o for o in game.shortlist.offset[: game.shortlist.size].tolist() if o != game.offset]
    found += [(game.wormhole, offset) for offset in others[:1]]
    game.worth[game.wormhole] = 0
    game.wormhole = int(game.worth.argmax())
    if compiled(policy.choose)(game):
        found.append((game.wormhole, game.offset))
    return list(dict.fromkeys(found))


def halves(player: SelfPlay, rollouts: int) -> Floats:
    """[half, candidate]: the mean loss, less that of the policy's own candidate."""
    game, record, N = player.game, player.record, player.layout.N
    saved = {name: game.memory[name].copy() for name in MOVING}
    likelihood = game.matching.likelihood[:N, :N].astype(float)
    series = {reading: [] for reading in candidates(game)}
    for _ in range(rollouts if len(series) > 1 else 2):
        walk(record.truth[:N], likelihood, player.random.randint(2**31))
        player.draw_noise()
        next_error = record.next_error.copy()
        for reading, results in series.items():
            for name, value in saved.items():
                game.memory[name] = value
            record.luck[:], record.next_error = 0, next_error
            player.wrong = compiled(roll_out)(record, *reading)
            results.append(player.result())
    losses = np.array(without_luck(list(series.values()))).T
    gaps = losses - losses[:, :1]
    return np.array([half.mean(axis=0) for half in np.array_split(gaps, 2)])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--noise", type=int, default=1, metavar="S")
    parser.add_argument("--states", type=int, default=200)
    parser.add_argument("--rollouts", type=int, default=800, help="for each candidate")
    args = parser.parse_args()
    rows = []  # for each state, in units of a whole game
    for state in range(args.states):
        if state % STATES_PER_CASE == 0:
            layout = generate(FIRST_SEED + state, S=args.noise).layout
            settings = resolve(layout)
            board = Board(layout, PATTERNS[settings[PATTERN]](layout, settings, Clock()))
            player = SelfPlay(layout, settings, state)
            player.set_field(board.field)
            player.rehearse()
            readings = player.game.count
        while not play_until(player, board.seen, player.random.randint(readings)):
            pass
        a, b = halves(player, args.rollouts) * readings
        if len(a) > 1:
            both = (a + b) / 2
            rows.append([-both[1:].mean(), -(a[b.argmin()] + b[a.argmin()]) / 2, -both.min()])
    for name, gains in zip(FIGURES, np.transpose(rows), strict=True):
        found = mean_interval(gains)
        print(f"| {name} | {found.mean:+.2%} ± {found.high - found.mean:.2%} |")


if __name__ == "__main__":
    main()
