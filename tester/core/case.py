"""A case of any problem: a seed to generate, or the text of a file."""

import hashlib
import zlib
from collections.abc import Mapping
from typing import NamedTuple


class Case(NamedTuple):
    """One input. It is small enough to send to a worker; `Problem.input_of` gives its text.

    seed: for a file, the number in its name, or else its position.
    fixed: the values of `Generator.fixable` that it is generated with, where 0 is free.
    file, key, packed: a file's name, its `content_key`, and its text in zlib.
    """

    seed: int
    features: Mapping[str, float]
    fixed: tuple[int, ...] = ()
    file: str = ""
    key: int = 0
    packed: bytes = b""

    @property
    def identity(self) -> str:
        """Two cases with the same identity are the same case."""
        return f"{self.key:016x}" if self.file else " ".join(map(str, (self.seed, *self.fixed)))

    def unpacked(self) -> bytes:
        return zlib.decompress(self.packed)


def content_key(text: bytes) -> int:
    """64 bits by which runs find the same input, whatever its name and line ends.

    Spacing counts where it may be part of a map: at the start of a line, or more than one space.
    """
    text = b"\n".join(map(bytes.rstrip, text.strip(b"\n").splitlines())).rstrip()
    spaced = text[:1].isspace() or any(s in text for s in (b"\n ", b"\n\n", b"\t", b"  "))
    return exact_key(text + b"\n") if spaced else words_key(text)


def words_key(text: bytes) -> int:
    return exact_key(b" ".join(text.split()))


def exact_key(text: bytes) -> int:
    return int.from_bytes(hashlib.sha256(text).digest()[:8], "big")
