"""The tuner: search for better parameters, then check the winner on cases it has not seen.

A *study* is one use of `ahc022 tune --name NAME`. It has one *search* for each *band* of cases.
A *trial* plays one set of values, laid over the start table, on a few cases; the *baseline* is the
trial with none. A *model* of all the games proposes the next trials, and names the *winner*.

    space, cube                     what varies, as values and as arrays
    table, gaussian_process, model  from games to a belief about every point
    proposals                       what to play next, and what to use
    search                          the Optuna study of one band, and its sampler
    budget, idle                    keeping the workers busy, and finding parameters that do nothing
    replay, verdict                 the check on fresh cases
    plan, study, storage            a study from start to end, and its folder
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from ahc022.solver.table import Value

Values = Mapping[str, Value]

Play = Callable[[Iterable[tuple[Values, Any]]], Iterator[tuple[int, float]]]
"""A function that plays values on cases, which it draws only as workers fall free. It gives each
game's position and score as the game ends. A failed game's score is NaN."""
