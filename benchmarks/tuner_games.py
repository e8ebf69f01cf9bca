"""How many games the tuner needs to match plain TPE, on simulated solvers with a known optimum.

Regret is how far the chosen values' true mean score is below the optimum's, averaged over the
repeats. Every method starts from the same baseline and sees relative scores on the same 60 cases.

    python benchmarks/tuner_games.py [--repeats 30] [--only 10%] [--wilcoxon]
"""

import argparse
import math
from collections.abc import Callable, Sequence

import numpy as np
import optuna
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from ahc022.tester.stats import Floats
from ahc022.tester.tuning import Values
from ahc022.tester.tuning.evaluator import Evaluator
from ahc022.tester.tuning.search import Search
from ahc022.tester.tuning.space import Dimension, Space
from ahc022.tester.tuning.winner import pick

CASES = 60
PLAIN_GAMES = (3000, 6000)
CHECKPOINTS = range(250, 3001, 250)
FIRST_SEED = 1000
WEIGHTS = np.array([1, 0.6, 0.3, 0.1])
SMOOTH: dict[str, Dimension] = {name: FloatDistribution(0, 1) for name in "abcd"}
MIXED: dict[str, Dimension] = SMOOTH | {
    "b": FloatDistribution(0.01, 100, log=True),
    "c": IntDistribution(0, 20),
    "mode": CategoricalDistribution(["x", "y", "z"]),
}
SOLVERS = {"smooth, 3% noise": (False, 0.03), "smooth, 10% noise": (False, 0.1)}
SOLVERS["mixed, 5% noise, crashes"] = (True, 0.05)


class Solver:
    """A bell-shaped score whose peak moves a little from case to case, under skewed noise.

    The mixed kind has a log scale, an integer and a choice, and crashes in one corner.
    """

    def __init__(self, mixed: bool, noise: float, seed: int) -> None:
        self.mixed, self.noise, self.games = mixed, noise, 0
        self.rng = rng = np.random.default_rng(seed)
        self.peak = rng.integers(3, 18, 4) / 20
        self.ease = rng.lognormal(0, 0.08, CASES)
        shifts = rng.normal(0, 0.05, (CASES // 2, 4))
        self.shifts = np.vstack([shifts, -shifts])
        self.modes = dict(zip("xyz", rng.permutation([1, 0.95, 0.8]), strict=True))
        middle: Values = {"b": 1.0, "c": 10, "mode": "x"} if mixed else {}
        self.space = Space(MIXED if mixed else SMOOTH, {**dict.fromkeys("abcd", 0.5), **middle})

    def play(self, values: Values, cases: Sequence[int]) -> Floats:
        self.games += (n := len(cases))
        luck = self.rng.lognormal(0, self.noise, n) * 0.8 ** self.rng.poisson(self.noise, n)
        return (self._quality(values) * self.ease)[list(cases)] * luck

    def regret(self, values: Values) -> float:
        return float(1 - self._quality(values).mean() / self._bell(self.peak).mean())

    def _quality(self, values: Values) -> Floats:
        values = values or self.space.start
        a, b, c, d = (float(values[name]) for name in "abcd")
        if not self.mixed:
            return self._bell(np.array([a, b, c, d]))
        place = np.array([a, (math.log10(b) + 2) / 4, c / 20, d])
        return self._bell(place) * self.modes[str(values["mode"])] * (d < 0.9)

    def _bell(self, place: Floats) -> Floats:
        return np.exp(-((place - self.peak - self.shifts) ** 2) @ WEIGHTS)


def ours(solver: Solver, seed: int) -> list[float]:
    study = optuna.create_study(direction="maximize")
    search = Search(study, solver.space, Evaluator(solver.play, np.ones(CASES)), seed=seed)
    regrets = []
    for games in CHECKPOINTS:
        while solver.games + CASES <= games:  # never over the budget
            search.step()
        standings = search.standings()
        assert standings
        regrets.append(solver.regret(standings.entries[pick(standings, solver.space)].values))
    return regrets


def plain(solver: Solver, seed: int, pruner: bool = False) -> list[float]:
    """Optuna's defaults or, with `pruner`, the recipe in the docs of its WilcoxonPruner."""

    def objective(trial: optuna.Trial) -> float:
        values = solver.space.draw(trial)
        if not pruner:
            return float(solver.play(values, range(CASES)).mean())
        scores = []
        for case in solver.rng.permutation(CASES).tolist():
            scores.append(solver.play(values, [case])[0])
            trial.report(scores[-1], case)
            if trial.should_prune():
                break
        return float(np.mean(scores))

    study = optuna.create_study(
        direction="maximize",
        sampler=optuna.samplers.TPESampler(seed=seed),
        pruner=optuna.pruners.WilcoxonPruner(),
    )
    study.enqueue_trial(dict(solver.space.start))
    regrets = []
    for games in (games // (1 + pruner) for games in PLAIN_GAMES):
        while solver.games < games:
            study.optimize(objective, n_trials=1)
        regrets.append(solver.regret(study.best_params))
    return regrets


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=30)
    parser.add_argument("--wilcoxon", action="store_true", help="add WilcoxonPruner, which is slow")
    parser.add_argument("--only", default="", help="just the solvers with this in their name")
    args = parser.parse_args()

    def regrets(method: Callable[[Solver, int], list[float]], kind: str) -> Floats:
        seeds = range(FIRST_SEED, FIRST_SEED + args.repeats)
        return 100 * np.array([method(Solver(*SOLVERS[kind], seed), seed) for seed in seeds]).T

    def text(row: Floats) -> str:
        return f"{row.mean():.2f}% ± {row.std(ddof=1) / math.sqrt(len(row)):.2f}"

    for kind in (kind for kind in SOLVERS if args.only in kind):
        curve, theirs = regrets(ours, kind), regrets(plain, kind)
        pruned = regrets(lambda s, seed: plain(s, seed, True), kind) if args.wilcoxon else None
        for k, games in enumerate(PLAIN_GAMES):
            level = np.flatnonzero(curve.mean(axis=1) <= theirs[k].mean())
            share = f"{CHECKPOINTS[level[0]] / games:.2f}" if len(level) else "more than these"
            print(
                f"{kind}: plain TPE {text(theirs[k])} at {games} games; "
                f"ours {text(curve[CHECKPOINTS.index(games // 2)])} at half, "
                f"and level at {share} of the games"
                + ("" if pruned is None else f"; WilcoxonPruner {text(pruned[k])} at half"),
                flush=True,
            )


if __name__ == "__main__":
    main()
