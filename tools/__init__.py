"""A local tester, tuner and visualizer for heuristic contests, and a solver for AHC022.

from ahc022 import Workbench
"""

# Nothing is imported until it is asked for, as `ahc022 solve` starts anew for each game.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ahc022.solver.errors import UserError
    from ahc022.tester.workbench import Workbench

__all__ = ["UserError", "Workbench"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'ahc022' has no attribute {name!r}")
    return getattr(__import__("ahc022.tester.workbench", fromlist=[name]), name)
