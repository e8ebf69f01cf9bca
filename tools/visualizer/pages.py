"""Self-contained HTML pages, put together from the sources in the `web/` folders."""

import base64
import json
import posixpath
import re
import zlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

IMPORT = re.compile(r'^import \{[^}]*\} from "(.+)";', re.MULTILINE)


@cache
def _environment() -> Environment:
    loader = PackageLoader("ahc022.visualizer", ".")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.filters["grouped"] = "{:,}".format
    return environment


def _source(name: str) -> str:
    environment = _environment()
    assert environment.loader is not None
    return environment.loader.get_source(environment, name)[0]


def _linked(name: str, seen: set[str]) -> str:
    """A script with each import replaced by the module itself, the first time that it is met."""
    if name in seen:
        return ""
    seen.add(name)
    return IMPORT.sub(
        lambda found: _linked(posixpath.normpath(f"{name}/../{found[1]}"), seen), _source(name)
    )


def as_json(data: Any) -> bytes:
    """Arrays become lists. NaN is not JSON, so it is an error here rather than in the browser."""
    return json.dumps(data, separators=(",", ":"), allow_nan=False, default=_plain).encode()


def _plain(value: np.ndarray | np.generic) -> Any:
    return value.tolist()


def _packed(blob: bytes | np.ndarray) -> str:
    """An array is noise between runs of zeros, which run-length coding packs best and fastest."""
    strategy = zlib.Z_DEFAULT_STRATEGY if isinstance(blob, bytes) else zlib.Z_RLE
    packer = zlib.compressobj(4, strategy=strategy)
    return base64.b64encode(packer.compress(bytes(blob)) + packer.flush()).decode()


def fragment(name: str, **context: Any) -> str:
    """`name`.html alone, to put into a page from outside."""
    return _environment().get_template(f"{name}.html").render(context)


def render(page: str, blobs: Mapping[str, bytes | np.ndarray], **context: Any) -> str:
    """`page`.html with its .css and .js, if it has them. `blob()` in dom.js unpacks the blobs."""
    packed = {name: _packed(blob) for name, blob in blobs.items()}
    environment = _environment()
    script = _linked(f"{page}.js", set()) if (Path(__file__).parent / f"{page}.js").exists() else ""
    template = environment.get_template(f"{page}.html")
    return template.render(context, page=page, script=script, blobs=packed)
