"""The tuner: search for better parameters, then check the winner on cases it has not seen.

A *study* is one use of `ahc022 tune --name NAME`. It has one *search* for each *band* of cases.
A *trial* plays one set of values, laid over the start table, on a few cases; the *baseline* is the
trial with none. A *model* of all the games proposes the next trials, and names the *winner*.

    space, cube                     what varies, as values and as arrays
    table, gaussian_process, model  from games to a belief about every point
    hazards                         the model's part for timeouts, crashes and outliers
    slopes, policy                  values that follow the case, under `--depends`
    proposals, winner               what to play next, and what to use
    search                          the Optuna study of one band, and its sampler
    budget, idle                    keeping the workers busy, and finding parameters that do nothing
    replay, verdict                 the check on fresh cases
    plan, bands, case_source        what a study is to do, and on which cases
    study, storage, resuming        a study from start to end, and its folder
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from ahc022.solver.table import Value

Values = Mapping[str, Value]

Play = Callable[[Iterable[tuple[Values, Any]]], Iterator[tuple[int, float, float]]]
"""A function that plays values on cases, which it draws only as workers fall free. As each game
ends, it gives its position, its score and its time. A failed game's score is NaN. The time is a
share of the limit: above 1 for a timeout, and 0 if it tells nothing."""
