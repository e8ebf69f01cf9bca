"""Teaches numba the operations of `lanes`, as LLVM instructions on a vector of floats."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from ahc022.solver.kernels import lanes

FLOATS = ir.VectorType(ir.FloatType(), lanes.LANES)
INTEGERS = ir.VectorType(ir.IntType(32), lanes.LANES)

Emit = Callable[..., Any]  # (builder, *values) -> value


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("lanes")


VECTOR = LanesType()
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, FLOATS))


def _vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    """The value itself if it is a vector, and otherwise that number in every lane."""
    if kind == VECTOR:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(FLOATS(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, INTEGERS(None))


def _on_vectors(emit: Emit) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(args, signature.args, strict=True)
        return emit(builder, *(_vector(context, builder, *pair) for pair in pairs))

    return lower


def _unary(function: Any, argument: Any, result: Any, emit: Emit) -> None:
    type_callable(function)(lambda _: lambda a: result if isinstance(a, argument) else None)
    lower_builtin(function, argument)(_on_vectors(emit))


def _binary(function: Any, result: Any, emit: Emit) -> None:
    type_callable(function)(lambda _: lambda a, b: result if VECTOR in (a, b) else None)
    for pair in (VECTOR, VECTOR), (VECTOR, types.Number), (types.Number, VECTOR):
        lower_builtin(function, *pair)(_on_vectors(emit))


def _arithmetic(name: str) -> Emit:
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=["contract"])


def _pick(order: str) -> Emit:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(order, a, b), a, b)


def _fold(combine: Emit) -> Emit:
    def emit(builder: Any, vector: Any) -> Any:
        while (half := vector.type.count // 2) > 0:
            indices = ir.VectorType(ir.IntType(32), half)
            picks = (indices(list(range(start, start + half))) for start in (0, half))
            vector = combine(builder, *(builder.shuffle_vector(vector, vector, p) for p in picks))
        return builder.extract_element(vector, ir.IntType(32)(0))

    return emit


def _at_least(builder: Any, vector: Any, bar: Any) -> Any:
    reached = builder.fcmp_ordered(">=", vector, bar)
    return builder.zext(builder.bitcast(reached, ir.IntType(lanes.LANES)), ir.IntType(64))


def _split(builder: Any, vector: Any) -> Any:
    bits, mantissa = builder.bitcast(vector, INTEGERS), INTEGERS(23)
    power = builder.ashr(builder.sub(bits, INTEGERS(lanes.ROOT_HALF_BITS)), mantissa)
    rest = builder.bitcast(builder.sub(bits, builder.shl(power, mantissa)), FLOATS)
    pair = builder.insert_value(ir.ArrayType(FLOATS, 2)(None), rest, 0)
    return builder.insert_value(pair, builder.sitofp(power, FLOATS), 1)


for _name, _operators in {
    "fadd": (operator.add, operator.iadd),
    "fsub": (operator.sub, operator.isub),
    "fmul": (operator.mul, operator.imul),
    "fdiv": (operator.truediv,),
}.items():
    for _operator in _operators:
        _binary(_operator, VECTOR, _arithmetic(_name))
_binary(lanes.maximum, VECTOR, _pick(">"))
_binary(lanes.minimum, VECTOR, _pick("<"))
_binary(lanes.at_least, types.int64, _at_least)
_unary(lanes.spread, types.Number, VECTOR, lambda builder, vector: vector)
_unary(lanes.total, LanesType, types.float32, _fold(_arithmetic("fadd")))
_unary(lanes.largest, LanesType, types.float32, _fold(_pick(">")))
_unary(lanes.least, LanesType, types.float32, _fold(_pick("<")))
_unary(lanes.split, LanesType, types.UniTuple(VECTOR, 2), _split)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    start = context.cast(builder, args[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [start]), FLOATS.as_pointer())


def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(_address(context, builder, signature, args), align=4)


def _store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    vector = _vector(context, builder, args[2], signature.args[2])
    builder.store(vector, _address(context, builder, signature, args), align=4)
    return context.get_dummy_value()


def _first_bit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.cttz(args[0], ir.IntType(1)(0))


def _of_floats(array: Any, result: Any) -> Any:
    return result if array.dtype == types.float32 else None


type_callable(lanes.load)(lambda _: lambda array, start: _of_floats(array, VECTOR))
lower_builtin(lanes.load, types.Array, types.Integer)(_load)
type_callable(lanes.store)(lambda _: lambda array, start, value: _of_floats(array, types.void))
lower_builtin(lanes.store, types.Array, types.Integer, types.Any)(_store)
type_callable(lanes.first_bit)(lambda _: lambda bits: types.int64)
lower_builtin(lanes.first_bit, types.int64)(_first_bit)
