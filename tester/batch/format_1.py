"""Telling whether a solver is still the one of a run or study in format 1, which kept no copy.

Its `version` is a digest of the command, the `data` files, and those code files that the command
seemed to use. It does not say which they were, so sets of them are tried, the likeliest first.
"""

import hashlib
from itertools import chain, combinations, islice
from pathlib import Path

from ahc022.tester.batch.project_files import ProjectFiles, absolute, is_code, named_code
from ahc022.tester.batch.setup import Entrant
from ahc022.tester.batch.snapshot import label
from ahc022.tester.core.files import read_json
from ahc022.tester.store.files import digest_of

DATA = "data.json"  # the digests of other files that the solver seemed to read
MOST_TRIES = 100_000


def is_same_version(
    entrant: Entrant, version: str, folder: Path, typed: tuple[str, ...] = ()
) -> bool:
    """`folder` is the run's or the study's. `typed` is its command, if that was `cargo run`."""
    solver, snapshot, _ = entrant
    project = solver.project
    noted = read_json(folder / DATA) if (folder / DATA).exists() else {}
    if any(Path(p).is_file() and digest_of(Path(p).read_bytes()) != noted[p] for p in noted):
        return False
    digests = {absolute(project.home, name): file.digest for name, file in snapshot.files.items()}
    data = ProjectFiles(project, folder).matching(project.home, project.data)
    named = named_code(typed or solver.command, project.folder)
    # Code in a language that format 1 did not know was noted as data.
    sure = {*(p for p in named if digests.get(p) not in noted.values()), *data} & digests.keys()
    maybe = sorted(filter(is_code, digests.keys() - sure), key=lambda path: len(path.parts))
    alike = [[p for p in maybe if p.suffix == suffix] for suffix in {p.suffix for p in maybe}]
    built = {path for path in maybe if "target" in path.parts}
    subsets = (chosen for size in range(len(maybe)) for chosen in combinations(maybe, size))
    entries = {p: (label(p, project.folder), bytes.fromhex(digests[p])) for p in [*sure, *maybe]}
    command = ("", hashlib.sha256(repr(typed or solver.command).encode()).digest())
    for chosen in islice(chain([maybe, set(maybe) - built], alike, subsets), MOST_TRIES):
        hashes = sorted([command, *(entries[path] for path in (*sure, *chosen))])
        if digest_of(repr(hashes).encode())[:16] == version:
            return True
    return False
