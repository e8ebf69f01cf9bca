"""AHC022's cases. A generated one is stored as its seed, and made again where it is played.

They are the official generator's, bit for bit: ChaCha20 keyed by PCG32, and a 256-layer ziggurat.
"""

import math
import struct
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import count, product
from random import Random

import numpy as np
from numpy.typing import NDArray

from ahc022.solver.errors import UserError
from ahc022.solver.rules import LIMITS, MAX_READINGS, Layout
from ahc022.tester.core.case import Case
from ahc022.tester.core.conditions import Ranges, inside
from ahc022.tester.core.generator import MOST_MISSES, Generator, NoSuchCase, Seed
from ahc022.tester.core.problem import Problem
from ahc022.tester.core.text import decode
from ahc022.tester.problems.ahc022.inputs import Input, parse_input

R = 3.6541528853610088  # where the ziggurat's tail begins
V = 0.00492867323399  # the area of each of its layers
LISTS = ("quick", "system", "tuning", "validation")


class Stream:
    """The random bits of one seed."""

    def __init__(self, seed: int) -> None:
        key = []
        for _ in range(8):
            seed = (seed * 6364136223846793005 + 11634580027462260723) % 2**64
            word, turn = (((seed >> 18) ^ seed) >> 27) % 2**32, seed >> 59
            key.append((word >> turn | word << (32 - turn)) % 2**32)
        from cryptography.hazmat.primitives.ciphers import Cipher, algorithms  # 10 ms

        cipher = Cipher(algorithms.ChaCha20(struct.pack("<8I", *key), bytes(16)), mode=None)
        self._encrypt = cipher.encryptor().update
        self._ahead = b""

    def peek(self, size: int) -> bytes:
        self._ahead += self._encrypt(bytes(max(0, size - len(self._ahead))))
        return self._ahead[:size]

    def take(self, size: int) -> bytes:
        taken, self._ahead = self.peek(size), self._ahead[size:]
        return taken

    def below(self, n: int) -> int:
        while True:
            high, low = divmod(int.from_bytes(self.take(8), "little") * n, 2**64)
            if low < n << (64 - n.bit_length()):
                return high

    def shuffled(self, n: int) -> list[int]:
        items = list(range(n))
        while n > 1:
            used = 0
            for word in struct.unpack(f"<{2 * n}I", self.peek(8 * n)):
                used += 4
                product = word * n
                if product & 0xFFFFFFFF < n << (32 - n.bit_length()):
                    n -= 1
                    other = product >> 32
                    items[n], items[other] = items[other], items[n]
                    if n == 1:
                        break
            self.take(used)
        return items

    def normals(self, count: int) -> NDArray[np.float64]:
        """Normal random numbers. The 99% that fall inside their layer are taken all at once."""
        edges = _layer_edges()
        bits = np.frombuffer(self.peek(8 * (count + count // 8 + 64)), "<u8")
        layer = (bits & np.uint64(255)).astype(np.intp)
        fraction = (bits >> np.uint64(12)) * 2.0**-52
        z = (2 * fraction - 1) * edges[layer]
        keep = np.abs(z) < edges[layer + 1]
        doubtful = np.flatnonzero(~keep[:-32]).tolist()
        position = 0
        while (rank := bisect_left(doubtful, position)) < len(doubtful):
            k = doubtful[rank]
            position = k + 1
            if layer[k] == 0:
                a, y = 1.0, 0.0
                while -2 * y < a * a:
                    a = math.log(fraction[position] + 2.0**-53) / R
                    y = math.log(fraction[position + 1] + 2.0**-53)
                    position += 2
                z[k], keep[k] = math.copysign(R - a, z[k]), True
            else:
                outer, inner = _density(edges[layer[k]]), _density(edges[layer[k] + 1])
                t = (int(bits[position]) >> 11) * 2.0**-53
                keep[k] = inner + (outer - inner) * t < _density(z[k])
                position += 1
            keep[k + 1 : position] = False
        return z[keep][:count]


def sizes(seed: int, L: int = 0, N: int = 0, S: int = 0) -> tuple[int, int, int]:
    """The L, N and S of a seed, without the cost of the whole case. 0 leaves a value free."""
    return _draw_sizes(Stream(seed), L, N, S)


def generate(seed: int, L: int = 0, N: int = 0, S: int = 0) -> Input:
    stream = Stream(seed)
    L, N, S = _draw_sizes(stream, L, N, S)
    exits = tuple(divmod(cell, L) for cell in sorted(stream.shuffled(L * L)[:N]))
    truth = stream.shuffled(N)
    noise = S * stream.normals(MAX_READINGS)
    whole = np.trunc(noise)
    rounded = whole + np.trunc(2 * (noise - whole))  # halves go away from zero
    return Input(Layout(L, N, S, exits), truth, rounded.astype(int).tolist())


def _draw_sizes(stream: Stream, L: int, N: int, S: int) -> tuple[int, int, int]:
    free_L, free_N = 10 + stream.below(41), 60 + stream.below(41)  # drawn even when fixed
    return L or free_L, N or free_N, S or (1 + stream.below(30)) ** 2


def _density(x: float) -> float:
    return math.exp(-x * x / 2)


@cache
def _layer_edges() -> NDArray[np.float64]:
    edges = [V / _density(R), R]
    while len(edges) < 256:
        edges.append(math.sqrt(-2 * math.log(V / edges[-1] + _density(edges[-1]))))
    return np.array([*edges, 0.0])


_generate = lru_cache(1)(generate)  # a game needs its input twice: to play, and for its key


def input_of(case: Case) -> Input:
    if case.file:
        return parse_input(decode(case.unpacked()), case.file)
    return _generate(case.seed, *case.fixed)


def every_size() -> list[dict[str, float]]:
    """Each L, N and S that the judge's cases can have."""
    each = product(*(range(low, high + 1) for low, high in (LIMITS["L"], LIMITS["N"])))
    levels = [root**2 for root in range(1, math.isqrt(LIMITS["S"][1]) + 1)]
    return [{"L": L, "N": N, "S": S} for L, N in each for S in levels]


class Official(Generator):
    fixable = LIMITS
    default = "quick"

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.lists = {name: files("ahc022.seeds") / f"{name}.txt" for name in LISTS}

    def cases(self, seeds: Sequence[Seed]) -> list[Case]:
        return list(map(self._case, seeds))

    def spread(self, ranges: Ranges, first_seed: int) -> Iterator[Case]:
        """An endless series of cases, in rounds that each hold every S of the range once."""
        allowed = {}
        for name, (low, high) in LIMITS.items():
            allowed[name] = [v for v in range(low, high + 1) if inside({name: v}, ranges)]
            if not allowed[name]:
                raise UserError(f"no case has {name} in that range; it goes from {low} to {high}")
        levels = [S for S in allowed["S"] if math.isqrt(S) ** 2 == S] or allowed["S"]
        misses = 0
        for k in count():
            L, N = map(Random(first_seed + k).choice, (allowed["L"], allowed["N"]))
            case = self._case(Seed(first_seed + k, {"L": L, "N": N, "S": levels[k % len(levels)]}))
            if inside(case.features, ranges):  # a formula's range is met only by some
                misses = 0
                yield case
            elif (misses := misses + 1) >= MOST_MISSES:
                raise NoSuchCase(ranges)

    def _case(self, seed: Seed) -> Case:
        fixed = tuple(int(seed.fixed.get(name, 0)) for name in LIMITS)
        features = dict(zip(LIMITS, sizes(seed.seed, *fixed), strict=True))
        return Case(seed.seed, self.problem.with_formulas(features), fixed)
