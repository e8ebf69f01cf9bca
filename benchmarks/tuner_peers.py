"""The tuners that `tuner_games.py` compares ours with. It runs this file in each one's environment.

    python tuner_peers.py PEER SOLVER GAMES SEED...

Each peer starts from the solver's baseline and sees relative scores, with 0 for a failed game.
A line of JSON is printed for each seed.
"""

import json
import subprocess
import sys
import time
import warnings
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from tuner_solvers import CASES, SOLVERS, Range, Solver, Values


def cost(solver: Solver, values: Values, case: int) -> float:
    return 1 - float(np.nan_to_num(solver.play(values, [case])[0]))


def distributions(solver: Solver) -> dict[str, Any]:
    from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

    return {
        name: (IntDistribution if r.whole else FloatDistribution)(r.low, r.high, log=r.log)
        if isinstance(r, Range)
        else CategoricalDistribution(r)
        for name, r in solver.space.items()
    }


def released(solver: Solver, games: int, seed: int) -> Values:
    """The search of ahc022 0.1: TPE with racing."""
    import optuna

    from ahc022.tester.tuning.arena import Arena
    from ahc022.tester.tuning.search import Search
    from ahc022.tester.tuning.space import Space
    from ahc022.tester.tuning.winner import pick

    space, study = (
        Space(distributions(solver), solver.start),
        optuna.create_study(direction="maximize"),
    )
    search = Search(study, space, Arena(solver.play, np.ones(CASES)), seed=seed)
    while solver.games < games and search.step():
        pass
    standings = search.standings()
    return standings.entries[pick(standings, space)].values


def wilcoxon(solver: Solver, games: int, seed: int) -> Values:
    """What contestants use: Optuna's TPE, with the pruner of its tutorial, on half of the cases."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("ignore")
    study = optuna.create_study(
        sampler=optuna.samplers.TPESampler(seed=seed),
        pruner=optuna.pruners.WilcoxonPruner(p_threshold=0.1),
    )
    study.enqueue_trial(solver.start)
    rng, whole = np.random.default_rng(seed), []
    while solver.games < games:
        trial, costs = study.ask(distributions(solver)), []
        for case in rng.permutation(CASES // 2).tolist():
            costs.append(cost(solver, trial.params, case))
            trial.report(costs[-1], case)
            if trial.should_prune():
                break
        study.tell(trial, np.mean(costs))  # as the tutorial does, so that TPE learns from it
        whole += [(np.mean(costs), trial.params)] * (len(costs) == CASES // 2)
    return min(whole, key=lambda pair: pair[0])[1]


def irace(solver: Solver, games: int, seed: int) -> Values:
    kinds, lines = [], []
    for name, r in solver.space.items():
        if isinstance(r, Range):
            kinds.append(int if r.whole else float)
            kind = ("i" if r.whole else "r") + (",log" if r.log else "")
            lines.append(f'{name} "" {kind} ({r.low}, {r.high})\n')
        else:
            kinds.append(str)
            lines.append(f'{name} "" c ({", ".join(r)})\n')
    script, pipe = Path(__file__).with_name("tuner_irace.R"), subprocess.PIPE
    with TemporaryDirectory() as folder:
        Path(folder, "space.txt").write_text("".join(lines))
        start = (" ".join(str(solver.start[name]) for name in solver.space), " ".join(solver.space))
        Path(folder, "start.txt").write_text(f"{start[1]}\n{start[0]}\n")
        command = ["Rscript", str(script), str(games), str(seed), str(CASES)]
        with subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, text=True) as process:
            assert process.stdout
            for line in process.stdout:
                if line.startswith(("game ", "best ")):
                    word, case, *words = line.split()
                    each = zip(solver.space, kinds, words, strict=True)
                    values = {name: kind(text) for name, kind, text in each}
                    if word == "best":
                        return values
                    print(cost(solver, values, int(case)), file=process.stdin, flush=True)
    raise SystemExit("irace gave no answer")


def smac(solver: Solver, games: int, seed: int) -> Values:
    """The facade for tuning over instances. Its docs ask for features: the index will do."""
    from ConfigSpace import Categorical, ConfigurationSpace, Float, Integer
    from smac import AlgorithmConfigurationFacade, Scenario
    from smac.runhistory import TrialValue

    _hurry_smac()
    space = ConfigurationSpace(seed=seed)
    for name, r in solver.space.items():
        if isinstance(r, Range):
            kind = Integer if r.whole else Float
            space.add(kind(name, (r.low, r.high), default=solver.start[name], log=r.log))
        else:
            space.add(Categorical(name, r, default=solver.start[name]))
    features = {str(case): [float(case)] for case in range(CASES)}
    with TemporaryDirectory() as folder:
        scenario = Scenario(
            space,
            output_directory=Path(folder),
            n_trials=games,
            instances=list(features),
            instance_features=features,
            seed=seed,
        )
        model = AlgorithmConfigurationFacade.get_model(scenario)
        # No tree has more leaves than games, and room for the default million takes long to clear.
        model._rf_opts |= {"max_leaf_nodes": games, "n_jobs": 1}
        facade = AlgorithmConfigurationFacade(
            scenario, lambda config, instance, seed: 0.0, model=model, logging_level=40
        )
        while solver.games < games:  # with ask and tell, it need not save its state after each game
            trial = facade.ask()
            paid = cost(solver, dict(trial.config), int(trial.instance))
            facade.tell(trial, TrialValue(paid), save=False)
        return dict(facade.intensifier.get_incumbent())


@cache
def _hurry_smac() -> None:
    """Do three of its loops in bulk. The arithmetic is the same, and a run takes far less time."""
    from smac.intensifier.intensifier import Intensifier
    from smac.main.config_selector import ConfigSelector
    from smac.model.random_forest.random_forest import EPMRandomForest

    def marginal(forest: Any, points: np.ndarray, features: np.ndarray, log_y: bool) -> np.ndarray:
        rows = [np.repeat(points, len(features), axis=0), np.tile(features, (len(points), 1))]
        table = np.hstack(rows).astype(np.float32)
        each = np.array([tree.tree_.predict(table) for tree in forest.estimators_])
        return each.reshape(len(each), len(points), -1).mean(axis=2).T

    def best(selector: Any, points: np.ndarray) -> tuple[np.ndarray, float]:
        costs = selector._model.predict_marginalized(points.copy())[0][:, 0]
        return points[costs.argmin()], costs.min()

    def trials(self: Any, config: Any, *, from_keys: Any = None, **options: Any) -> Any:
        keys = self.get_instance_seed_keys_of_interest()
        if from_keys is not None:
            wanted = {(key.instance, key.seed) for key in from_keys}
            self._instance_seed_keys = [key for key in keys if (key.instance, key.seed) in wanted]
        found = slow_trials(self, config, **options)
        self._instance_seed_keys = keys
        return found

    slow_trials, Intensifier._get_next_trials = Intensifier._get_next_trials, trials
    EPMRandomForest.predict_marginalized_over_instances_batch = marginal
    ConfigSelector._get_x_best = best


def main() -> None:
    peer, name, games, *seeds = sys.argv[1:]
    tune = {"released": released, "wilcoxon": wilcoxon, "irace": irace, "smac": smac}[peer]
    for seed in map(int, seeds):
        solver, began = SOLVERS[name](seed), time.perf_counter()
        values = tune(solver, int(games), seed)
        result = {"seed": seed, "games": solver.games, "seconds": time.perf_counter() - began}
        print(json.dumps(result | {"regret": solver.regret(values)}), flush=True)


if __name__ == "__main__":
    main()
