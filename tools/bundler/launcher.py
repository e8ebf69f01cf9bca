"""A solver for AtCoder Heuristic Contest 022, written by `ahc022 bundle`.

FILES holds the solver's source, OWN_FILES any pattern or decoder of the user's, and DATA the learnt
fields. MACHINE_CODE is the numba kernels, compiled ahead from that source, so that no game waits
for a compiler. On a CPU that it does not suit, `python Main.py ONLINE_JUDGE` compiles them from
FILES and keeps the result.
"""

import base64
import importlib.abc
import importlib.machinery
import lzma
import os
import sys
from collections.abc import Iterator
from typing import Any

ROOT = "<submission>/"
TABLE: list[Any] = []
FILES: dict[str, str] = {}
OWN_FILES: dict[str, str] = {}
DATA: dict[str, str] = {}
MACHINE_CODE = ""


class Folder(importlib.abc.SourceLoader):
    """Finds and loads modules in a folder of FILES, which is never written to disk."""

    def __init__(self, path: str) -> None:
        if not path.startswith(ROOT):
            raise ImportError(path)
        self.prefix = (path.removeprefix(ROOT) + "/").lstrip("/")

    def find_spec(self, name: str, target: object = None) -> importlib.machinery.ModuleSpec | None:
        path = self.get_filename(name)
        if path.removeprefix(ROOT) not in FILES:
            return None
        spec = importlib.machinery.ModuleSpec(name, self, origin=path)
        spec.has_location = True
        if self.is_package(name):
            spec.submodule_search_locations = [path.removesuffix("/__init__.py")]
        return spec

    def get_filename(self, fullname: str) -> str:
        stem = fullname.replace(".", "/")
        return ROOT + stem + (".py" if f"{stem}.py" in FILES else "/__init__.py")

    def get_data(self, path: str) -> bytes:
        name = path.removeprefix(ROOT)
        return FILES[name].encode() if name in FILES else base64.b64decode(DATA[name])

    def iter_modules(self, prefix: str = "") -> Iterator[tuple[str, bool]]:
        for path in FILES:
            name = path.removeprefix(self.prefix).removesuffix(".py")
            if name.isidentifier() and name != "__init__":
                yield prefix + name, False


def main() -> int:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    sys.path_hooks.insert(0, Folder)
    sys.path.insert(0, ROOT)

    from ahc022.solver import machine
    from ahc022.solver.errors import UserError
    from ahc022.solver.pipe import solve
    from ahc022.solver.table import Rule

    machine.SHIPPED[machine.JUDGE] = lzma.decompress(base64.b64decode(MACHINE_CODE))
    if OWN_FILES:
        from ahc022.solver import own_files

        own_files.SHIPPED.update(OWN_FILES)
    try:
        if sys.argv[1:] == ["ONLINE_JUDGE"]:
            machine.load()
        else:
            solve([Rule(*rule) for rule in TABLE], free_compile=False)
    except (UserError, BrokenPipeError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    status = main()
    os._exit(status)  # all is flushed; tearing down numpy and LLVM would only add to the time
