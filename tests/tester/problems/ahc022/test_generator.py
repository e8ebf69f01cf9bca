import hashlib
import math
from pathlib import Path

import pytest

from ahc022.tester.problems.ahc022 import generator
from ahc022.tester.problems.ahc022.generator import Stream, generate, sizes
from ahc022.tester.problems.ahc022.inputs import format_input

OFFICIAL = Path(__file__).parents[5] / "shared" / "official" / "in"
OFFICIAL_DIGEST = (
    "d78fd7ac56876c3f480311ba404a89e5d97124cdd1bff263023386b3acee9b65"  # of seeds 0-99
)


@pytest.mark.skipif(not OFFICIAL.is_dir(), reason="the official inputs are not here")
def test_official_files_byte_for_byte():
    for seed in range(100):
        assert format_input(generate(seed)).encode() == (OFFICIAL / f"{seed:04}.txt").read_bytes()


def test_digest_of_the_official_files():
    text = "".join(format_input(generate(seed)) for seed in range(100))
    assert hashlib.sha256(text.encode()).hexdigest() == OFFICIAL_DIGEST


def naive_case(seed, L, N, S):
    """One draw at a time, in the official order."""
    stream, X, R = Stream(seed), generator._layer_edges().tolist(), generator.R

    def draw(bits):
        return int.from_bytes(stream.take(bits // 8), "little")

    def below(n, bits):
        while (product := draw(bits) * n) % 2**bits >= n << (bits - n.bit_length()):
            pass
        return product >> bits

    def shuffle(n):
        items = list(range(n))
        for i in range(n - 1, 0, -1):
            j = below(i + 1, 32)
            items[i], items[j] = items[j], items[i]
        return items

    def f(x):
        return math.exp(-x * x / 2)

    def normal():
        while True:
            b = draw(64)
            i, u = b & 255, (b >> 12) * 2.0**-51 - 1
            x = u * X[i]
            if abs(x) < X[i + 1]:
                return x
            while i == 0:
                a, y = (math.log((draw(64) >> 12) * 2.0**-52 + 2.0**-53) for _ in range(2))
                if -2 * y >= (a / R) ** 2:
                    return math.copysign(R - a / R, u)
            if f(X[i + 1]) + (f(X[i]) - f(X[i + 1])) * (draw(64) >> 11) * 2.0**-53 < f(x):
                return x

    free = 10 + below(41, 64), 60 + below(41, 64)
    L, N, S = L or free[0], N or free[1], S or (1 + below(30, 64)) ** 2
    exits = tuple(divmod(cell, L) for cell in sorted(shuffle(L * L)[:N]))
    truth = shuffle(N)
    noise = [int(math.copysign(int(abs(z := S * normal()) + 0.5), z)) for _ in range(10_000)]
    return (L, N, S, exits), truth, noise


@pytest.mark.parametrize(
    "seed", [(2**64 - 1, 0, 0, 0), (7, 10, 100, 0), (7, 0, 0, 899), (123456, 50, 60, 2)]
)
def test_fixed_sizes_and_huge_seeds_match_a_naive_generator(seed):
    assert generate(*seed) == naive_case(*seed)
    assert sizes(*seed) == generate(*seed).layout[:3]
