"""The library's notices and the output of builds. They go to a logger, and are not printed.

The command line prints that logger's messages on stderr.
"""

import logging
import os
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ahc022.solver.errors import UserError

log = logging.getLogger("ahc022")
log.addHandler(logging.NullHandler())


def run_build_step(
    words: Sequence[str], folder: Path, env: Mapping[str, str], name: str, quiet: bool = False
) -> None:
    """Run a build, and log what it prints. If it fails, the error has that as a note.

    quiet: log it only if the build fails.
    """
    # A compiler colours its messages only for a terminal.
    ours, theirs = os.openpty() if os.isatty(2) else os.pipe()
    lines = []

    def listen() -> None:
        with suppress(OSError), os.fdopen(ours, errors="replace") as output:
            for line in output:
                lines.append(line)
                if not quiet:
                    log.info(line.rstrip("\n"))

    listener = threading.Thread(target=listen, daemon=True)
    listener.start()
    try:
        code = subprocess.call(words, cwd=folder, env=env, stdout=theirs, stderr=theirs)
    finally:
        os.close(theirs)
        listener.join(1)  # a compiler's server may keep the output open
    if code:
        if quiet:
            log.info("".join(lines).rstrip("\n"))
        error = UserError(f"{name} failed with exit code {code}, so nothing was run")
        error.add_note("".join(lines))
        raise error
