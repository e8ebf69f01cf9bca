"""A case waiting to be played, for any problem: a seed to generate, or the text of a file."""

import hashlib
import zlib
from collections.abc import Mapping
from typing import NamedTuple

from ahc022.tester.cases import Case, format_case, parse_case
from ahc022.tester.generator import generate


class Instance(NamedTuple):
    """Small and picklable. `seed` is, for a file, the number in its name, or else its position.

    fixed: the generator's L, N and S, where 0 is free.
    file, key, packed: a file's name, `content_key` and zlib-compressed text.
    """

    seed: int
    features: Mapping[str, float]
    fixed: tuple[int, int, int] = (0, 0, 0)
    file: str = ""
    key: int = 0
    packed: bytes = b""

    @property
    def identity(self) -> str:
        """Two instances with the same identity are the same case."""
        return f"{self.key:016x}" if self.file else " ".join(map(str, (self.seed, *self.fixed)))

    def text(self) -> str:
        return zlib.decompress(self.packed).decode() if self.file else format_case(self.case())

    def case(self) -> Case:
        """The instance as an AHC022 case."""
        return parse_case(self.text(), self.file) if self.file else generate(self.seed, *self.fixed)


def content_key(text: str) -> int:
    """64 bits that identify an input by its words, whatever its name and spacing."""
    return int.from_bytes(hashlib.sha256(" ".join(text.split()).encode()).digest()[:8], "big")
