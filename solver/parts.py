"""Finding the solver's built-in parts: the modules of a package, and its files."""

import pkgutil
from importlib import import_module
from typing import Any


def discover(package: str, attribute: str) -> dict[str, Any]:
    """`attribute` of each module, by the module's name with dashes for underscores."""
    names = sorted(module.name for module in pkgutil.iter_modules(import_module(package).__path__))
    return {
        name.replace("_", "-"): getattr(import_module(f"{package}.{name}"), attribute)
        for name in names
        if not name.startswith("_")
    }


def read_file(path: str) -> bytes:
    """A file of the solver, by its path in this folder, in an install and a submission alike."""
    data = pkgutil.get_data("ahc022.solver", path)
    assert data is not None
    return data
