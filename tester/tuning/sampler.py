"""Choosing the next values to try, with Optuna's TPE.

TPE is shown a scratch study, not the stored one. That lets a resumed search change its ranges and
choices freely, and lets every trial be ranked by today's standings, not by those of its own day.
"""

from collections.abc import Collection

import numpy as np
import optuna
from optuna.samplers import BaseSampler, RandomSampler, TPESampler

from ahc022.tester.tuning import Values
from ahc022.tester.tuning.space import Space
from ahc022.tester.tuning.standings import Standings

# TPE sees the best and the latest trials only, so a long search does not slow down.
BEST, LATEST = 50, 150
RANDOM_DRAWS = 200


def propose(
    space: Space, standings: Standings, tried: Collection[Values], rng: np.random.Generator
) -> Values | None:
    """Values that have not been tried, or None if there seem to be none left."""
    seed = int(rng.integers(2**32))
    scratch = _scratch(TPESampler(seed=seed, multivariate=True, group=True, constant_liar=False))
    rows = np.arange(len(standings.entries))
    for row in np.union1d(np.argsort(standings.means)[-BEST:], rows[-LATEST:]):
        if point := standings.entries[row].values or space.baseline():
            trial = optuna.create_trial(
                params=dict(point),
                distributions={name: space.dimensions[name] for name in point},
                value=standings.means[row],
            )
            scratch.add_trial(trial)
    values = space.draw(scratch.ask())
    if values not in tried:
        return values
    scratch = _scratch(RandomSampler(seed))
    draws = (space.draw(scratch.ask()) for _ in range(RANDOM_DRAWS))
    return next((values for values in draws if values not in tried), None)


def _scratch(sampler: BaseSampler) -> optuna.Study:
    return optuna.create_study(direction="maximize", sampler=sampler)
