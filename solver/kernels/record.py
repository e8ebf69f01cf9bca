"""Records: typed blocks of memory that Python and the compiled kernels share.

    class Row(Record):
        size = integer()
        chance = array(np.float32, 100)

`row.size` and `row.chance[j]` then mean the same in Python and in a kernel, and mypy checks both.
"""

import mmap
from typing import Any, ClassVar, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

CACHE_LINE = 64

Part = TypeVar("Part", bound="Record")


class Record:
    """Starts as zeros. Each array starts on a cache line, so that no vector straddles two."""

    dtype: ClassVar[np.dtype[np.void]]

    def __init_subclass__(cls) -> None:
        members = {name: m.dtype for name, m in vars(cls).items() if isinstance(m, Member)}
        offsets, end = [], 0
        for dtype in members.values():
            step = dtype.itemsize if dtype.kind in "if" else CACHE_LINE
            offsets.append(round_up(end, step))
            end = offsets[-1] + dtype.itemsize
        layout = {"names": list(members), "formats": list(members.values()), "offsets": offsets}
        cls.dtype = np.dtype(cast(Any, layout | {"itemsize": round_up(end, CACHE_LINE)}), True)

    def __init__(self, memory: NDArray[np.void] | None = None) -> None:
        if memory is None:
            memory = np.frombuffer(mmap.mmap(-1, self.dtype.itemsize), self.dtype)
        members = {name: m for name, m in vars(type(self)).items() if isinstance(m, Member)}
        self.views = {name: member.view(memory[name]) for name, member in members.items()}
        self.memory, self.address = memory, memory.ctypes.data


class Member:
    """An array in a record. Assigning to it copies into it."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = np.dtype(dtype)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def view(self, column: NDArray[Any]) -> Any:
        return column[0]

    def __get__(self, record: Record, owner: type) -> Any:
        return record.views[self.name]

    def __set__(self, record: Record, value: Any) -> None:
        record.views[self.name][...] = value


class Number(Member):
    def view(self, column: NDArray[Any]) -> Any:
        return column

    def __get__(self, record: Record, owner: type) -> Any:
        return record.views[self.name].item()


class Inner(Member):
    def __init__(self, kind: type[Record]) -> None:
        super().__init__(kind.dtype)
        self.kind = kind

    def view(self, column: NDArray[Any]) -> Any:
        return self.kind(column)


def integer() -> int:
    return cast(int, Number(np.int64))


def real() -> float:
    return cast(float, Number(np.float64))


def array(dtype: type[np.generic], *shape: int) -> NDArray[Any]:
    return cast(NDArray[Any], Member((dtype, shape)))


def part(kind: type[Part]) -> Part:
    return cast(Part, Inner(kind))


def round_up(n: int, step: int) -> int:
    return -(-n // step) * step
