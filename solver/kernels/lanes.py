"""Lanes: 16 floats that a kernel works on at once.

Left to itself LLVM vectorises some of our short loops and unrolls others, differently in each
version. With lanes the kernels say what is a vector, and sums stay in registers. Arithmetic works
as usual, and a number stands for itself in every lane.

The functions here say in numpy what each operation means, and run when the JIT is off. `lowering`
gives each its machine instructions.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

LANES = 16

Lanes = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

KERNELS: list[Callable[..., Any]] = []


def kernel(function: Function) -> Function:
    """Mark a function for the compiler. It may call other kernels, `math` and `print`."""
    KERNELS.append(function)
    return function


def load(array: NDArray[Any], start: int) -> Lanes:
    return array[start : start + LANES].copy()


def store(array: NDArray[Any], start: int, value: Lanes | float) -> None:
    array[start : start + LANES] = value


def spread(number: float) -> Lanes:
    return np.full(LANES, number, np.float32)


def maximum(a: Lanes | float, b: Lanes | float) -> Lanes:
    return np.maximum(a, b, dtype=np.float32)


def minimum(a: Lanes | float, b: Lanes | float) -> Lanes:
    return np.minimum(a, b, dtype=np.float32)


def total(vector: Lanes) -> float:
    return vector.sum()


def largest(vector: Lanes) -> float:
    return vector.max()


def least(vector: Lanes) -> float:
    return vector.min()


def at_least(vector: Lanes, bar: Lanes | float) -> int:
    """A bit for each lane that reaches the bar."""
    return sum(1 << int(lane) for lane in np.flatnonzero(vector >= np.float32(bar)))


def first_bit(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


def split(vector: Lanes) -> tuple[Lanes, Lanes]:
    """(m, e) with vector = m · 2^e and √½ ≤ m < √2."""
    bits = vector.astype(np.float32).view(np.int32)
    power = (bits - ROOT_HALF_BITS) >> 23
    return (bits - (power << 23)).view(np.float32), power.astype(np.float32)


ROOT_HALF_BITS = 0x3F3504F3  # √½ as a float32


@kernel
def log(x: Lanes) -> Lanes:
    """Good to float32, and finite at 0. ln m = 2 atanh((m - 1) / (m + 1)), by its series."""
    m, e = split(x)
    t = (m - 1) / (m + 1)
    u = t * t
    return e * 0.6931471805599453 + t * (2 + u * (2 / 3 + u * (2 / 5 + u * (2 / 7))))


@kernel
def argmax(array: NDArray[Any], size: int) -> int:
    """The first largest of array[:size], which is padded with lesser values to whole vectors."""
    best = load(array, 0)
    for at in range(LANES, size, LANES):
        best = maximum(best, load(array, at))
    bar = largest(best)
    for at in range(0, size, LANES):
        bits = at_least(load(array, at), bar)
        if bits:
            return at + first_bit(bits)
    return 0
