"""Reading the text that users type or save, whatever its encoding and its line ends."""

import codecs
import re
import tomllib
from pathlib import Path
from typing import Any

from ahc022.solver.errors import UserError

MAX_FILE_BYTES = 64 * 2**20
MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x301C: ord("~")}


def read_text(path: Path | str) -> str:
    return decode(read_bytes(path))


def read_bytes(path: Path | str) -> bytes:
    with Path(path).open("rb") as file:
        return within_limit(file.read(MAX_FILE_BYTES + 1), str(path))


def within_limit(data: bytes, source: str) -> bytes:
    if len(data) > MAX_FILE_BYTES:
        raise UserError(f"{source} is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
    return data


def decode(data: bytes) -> str:
    """The text of UTF-8, UTF-16 (with a byte order mark) or Shift-JIS, with Unix line ends."""
    if data.isascii():  # which spares most commands an import of 45 ms
        text = data.decode()
    else:
        from bs4.dammit import UnicodeDammit

        text = UnicodeDammit(data, user_encodings=["utf-8", "cp932"]).unicode_markup or ""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def as_judge_gives(data: bytes) -> bytes:
    """The bytes of an input or output, without Windows' byte order mark and line ends."""
    return decode(data).encode() if data.startswith(MARKS) else data.replace(b"\r\n", b"\n")


def quoted(line: bytes) -> str:
    """The start of a line that a solver printed, in quotes, for a message."""
    line = line.rstrip()
    return repr(line[:60].decode(errors="replace")) + ("..." if len(line) > 60 else "")


def half_width(typed: str) -> str:
    """The text with ASCII in place of the wide characters of a Japanese keyboard."""
    return typed.translate(HALF_WIDTH)


def parse_toml(text: str, source: Path | None) -> dict[str, Any]:
    """Parse TOML. An error names its line, and points out a wide or no-break space there."""
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        lines = text.split("\n")
        end = f"line {len(text.splitlines())}, the end of the file"
        message = str(error).replace("end of document", end)
        place = re.search(r"line ([0-9]+), column", message)
        if place and re.search("[\xa0\u3000]", lines[int(place[1]) - 1]):
            message += "; type a plain space in place of its wide or no-break one"
        raise UserError(f"{source}: {message}") from None
