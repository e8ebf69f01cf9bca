"""Self-contained HTML pages, put together from the sources in the `web/` folders."""

import base64
import html
import json
import posixpath
import re
import zlib
from collections.abc import Mapping
from operator import methodcaller
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

IMPORT = re.compile(r'^import \{[^}]*\} from "(.+)";', re.MULTILINE)
CODE = re.compile(r"`([^`]+)`")  # how our messages quote a command

SOURCES = Path(__file__).parent
TEMPLATES = Environment(
    loader=FileSystemLoader(SOURCES), autoescape=True, undefined=StrictUndefined
)
TEMPLATES.filters["grouped"] = "{:,}".format
TEMPLATES.filters["with_code"] = lambda x: Markup(CODE.sub(r"<code>\1</code>", html.escape(x)))


def _linked(name: str, seen: set[str]) -> str:
    """A script with each import replaced by the module itself, the first time that it is met."""
    if name in seen:
        return ""
    seen.add(name)
    source = (SOURCES / name).read_text("utf-8")
    return IMPORT.sub(lambda to: _linked(posixpath.normpath(f"{name}/../{to[1]}"), seen), source)


def as_json(data: Any) -> bytes:
    """Arrays become lists. NaN is not JSON, so it is an error here rather than in the browser."""
    plain = methodcaller("tolist")
    return json.dumps(data, separators=(",", ":"), allow_nan=False, default=plain).encode()


def _packed(blob: bytes | np.ndarray) -> str:
    """Compressed, as base64. Our arrays are mostly zeros, which run-length coding packs best."""
    strategy = zlib.Z_DEFAULT_STRATEGY if isinstance(blob, bytes) else zlib.Z_RLE
    packer = zlib.compressobj(4, strategy=strategy)
    return base64.b64encode(packer.compress(bytes(blob)) + packer.flush()).decode()


def fragment(name: str, **context: Any) -> str:
    """The template `name`.html alone, to put into a page that a contest made."""
    return TEMPLATES.get_template(f"{name}.html").render(context)


def render(page: str, blobs: Mapping[str, bytes | np.ndarray], **context: Any) -> str:
    """`page`.html with its .css and .js, if it has them. `blob()` in dom.js unpacks the blobs."""
    packed = {name: _packed(blob) for name, blob in blobs.items()}
    script = _linked(f"{page}.js", set()) if (SOURCES / f"{page}.js").exists() else ""
    return fragment(page, page=page, script=script, blobs=packed, **context)
