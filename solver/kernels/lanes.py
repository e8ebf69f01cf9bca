"""A numba type for LANES floats that are worked on at once.

Left to itself LLVM vectorises some of our short loops and unrolls others, differently in each
version. With this type the kernels say what is a vector, and sums stay in registers. Arithmetic
works as usual, and a number stands for itself in every lane.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeVar

from llvmlite import ir
from numba import extending, njit, types
from numba.extending import lower_builtin, models, register_model, type_callable

from ahc022.solver.kernels.state import LANES

Lanes = Any
FLOATS = ir.VectorType(ir.FloatType(), LANES)
INTEGERS = ir.VectorType(ir.IntType(32), LANES)

Function = TypeVar("Function", bound=Callable[..., Any])

intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic


def kernel(function: Function) -> Function:
    """Compile for calls from other kernels only, with no runtime to allocate or to raise."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return njit(error_model="numpy", **options)(function)


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("lanes")


lanes = LanesType()
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, FLOATS))


def _spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == lanes:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(FLOATS(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, INTEGERS(None))


def _arithmetic(name: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=["contract"])


def _pick(order: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(order, a, b), a, b)


def _define(function: Any, emit: Callable[[Any, Any, Any], Any]) -> None:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(args, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, *pair) for pair in pairs))

    type_callable(function)(lambda _: lambda a, b: lanes if lanes in (a, b) else None)
    for pair in (lanes, lanes), (lanes, types.Number), (types.Number, lanes):
        lower_builtin(function, *pair)(lower)


def maximum(a: Lanes, b: Lanes) -> Lanes:
    """The greater value in each lane."""


def minimum(a: Lanes, b: Lanes) -> Lanes:
    """The lesser value in each lane."""


_define(maximum, _pick(">"))
_define(minimum, _pick("<"))
for _name, _functions in {
    "fadd": (operator.add, operator.iadd),
    "fsub": (operator.sub, operator.isub),
    "fmul": (operator.mul, operator.imul),
    "fdiv": (operator.truediv,),
}.items():
    for _function in _functions:
        _define(_function, _arithmetic(_name))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), FLOATS.as_pointer())


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """array[start : start + LANES], of float32."""
    if array.dtype != types.float32:
        return None
    return lanes(array, types.intp), lambda *call: call[1].load(_address(*call), align=4)


@intrinsic
def store(_: Any, array: Any, start: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        vector = _spread(context, builder, args[2], value)
        builder.store(vector, _address(context, builder, signature, args), align=4)

    return (types.void(array, types.intp, value), emit) if array.dtype == types.float32 else None


@intrinsic
def spread(_: Any, number: Any) -> Any:
    return lanes(number), lambda context, builder, _, args: _spread(
        context, builder, args[0], number
    )


def _fold(combine: Callable[[Any, Any, Any], Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = args[0]
        while (half := vector.type.count // 2) > 0:
            indices = ir.VectorType(ir.IntType(32), half)
            picks = (indices(list(range(start, start + half))) for start in (0, half))
            vector = combine(builder, *(builder.shuffle_vector(vector, vector, p) for p in picks))
        return builder.extract_element(vector, ir.IntType(32)(0))

    return intrinsic(lambda _, vector: (types.float32(lanes), emit))


total = _fold(_arithmetic("fadd"))
largest = _fold(_pick(">"))
least = _fold(_pick("<"))


@intrinsic
def at_least(_: Any, vector: Any, bar: Any) -> Any:
    """A bit for each lane that reaches the bar."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        reached = builder.fcmp_ordered(">=", args[0], _spread(context, builder, args[1], bar))
        return builder.zext(builder.bitcast(reached, ir.IntType(LANES)), ir.IntType(64))

    return types.int64(lanes, bar), emit


@intrinsic
def first_bit(_: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(0))

    return types.int64(types.int64), emit


@intrinsic
def _split(_: Any, vector: Any) -> Any:
    """(m, e) with vector = m · 2^e and √½ ≤ m < √2."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits, root_half, mantissa = builder.bitcast(args[0], INTEGERS), 0x3F3504F3, INTEGERS(23)
        power = builder.ashr(builder.sub(bits, INTEGERS(root_half)), mantissa)
        rest = builder.bitcast(builder.sub(bits, builder.shl(power, mantissa)), FLOATS)
        parts = [rest, builder.sitofp(power, FLOATS)]
        return context.make_tuple(builder, signature.return_type, parts)

    return types.UniTuple(lanes, 2)(lanes), emit


@kernel
def log(x: Lanes) -> Lanes:
    """Good to float32, and finite at 0. ln m = 2 atanh((m - 1) / (m + 1)), by its series."""
    m, e = _split(x)
    t = (m - 1) / (m + 1)
    u = t * t
    return e * 0.6931471805599453 + t * (2 + u * (2 / 3 + u * (2 / 5 + u * (2 / 7))))


@kernel
def argmax(array: Any, size: int) -> int:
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
