"""Making a solver's clock run slower or faster, with no change to the solver."""

import os
import shutil
import subprocess
import sys
from functools import cache
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from ahc022.solver.errors import UserError

VARIABLE = "AHC022_TIME_SCALE"
OPTIONS = ("-x", "c", "-O2", "-shared", "-fPIC", "-fno-plt", "-Wl,-Bsymbolic", "-", "-ldl")


@cache
def clock_library() -> bytes:
    """Build `clock.c` for this machine, and return the shared library."""
    if sys.platform != "linux":
        raise UserError("a time scale works only on Linux")
    if not (compiler := next(filter(shutil.which, ("cc", "gcc", "clang")), None)):
        raise UserError("a time scale needs a C compiler; install gcc")
    source = files(__package__).joinpath("clock.c").read_bytes()
    with TemporaryDirectory() as folder:
        words = [compiler, *OPTIONS, "-o", f"{folder}/clock.so"]
        if (done := subprocess.run(words, input=source, capture_output=True)).returncode:
            raise UserError(
                f"{compiler} cannot build the scaled clock:\n{os.fsdecode(done.stderr)}"
            )
        return Path(folder, "clock.so").read_bytes()


def scaling_words(library: Path, time_scale: float) -> tuple[str, ...]:
    """The words that scale a solver's clock. A tester that starts it keeps the real time."""
    loaded = f"{os.environ.get('LD_PRELOAD', '')} {library}".strip()
    return "env", f"LD_PRELOAD={loaded}", f"{VARIABLE}={round(time_scale * 1e6)}"
