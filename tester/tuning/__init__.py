"""The tuner: search for better parameters, then check the winner on cases it has not seen.

A *study* is one use of `ahc022 tune --name NAME`. It has one *search* for each *band* of cases.
A *trial* plays one set of values, laid over the start table; the *baseline* is the trial with none.
"""

import warnings
from collections.abc import Mapping

import optuna

from ahc022.solver.table import Value

Values = Mapping[str, Value]

# We show our own progress, and our tests cover the experimental features that we use.
optuna.logging.set_verbosity(optuna.logging.ERROR)
warnings.filterwarnings("ignore", category=optuna.exceptions.ExperimentalWarning)
