"""The official generator, bit for bit: ChaCha20 keyed by PCG32, and a 256-layer ziggurat."""

import math
import struct
from bisect import bisect_left
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ahc022.solver.rules import MAX_READINGS, Layout
from ahc022.tester.problems.ahc022.inputs import Input

R = 3.6541528853610088  # where the ziggurat's tail begins
V = 0.00492867323399  # the area of each of its layers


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
        """99% of draws fall inside their layer and are taken in bulk; the rest are walked."""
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
