"""Finding the interchangeable parts: each public module of a package is one."""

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
