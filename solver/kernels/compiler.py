"""Turns the kernels into one object file that runs without numba or Python."""

import dis
from collections.abc import Callable
from importlib import import_module
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing import templates
from numba.extending import lower_builtin, register_jitable

from ahc022.solver.errors import UserError
from ahc022.solver.kernels import assignment, field, matching, policy, selfplay, surface
from ahc022.solver.kernels.lanes import KERNELS

# What Python may call. Each takes a record and then integers, and returns an integer or nothing.
EXPORTS: list[Callable[..., Any]] = [
    field.survey,
    policy.start,
    policy.choose,
    policy.observe,
    policy.answer,
    matching.propagate,
    matching.believe,
    assignment.assign,
    selfplay.rehearse,
    selfplay.roll_out,
    surface.relax,
]
OPTIONS = {"error_model": "numpy", "_nrt": False}
NEEDS_PYTHON = "a compiled kernel raised an exception; run with NUMBA_DISABLE_JIT=1 to see it"


def compile_kernels(triple: str, cpu: str) -> bytes:
    import_module("ahc022.solver.kernels.lowering")
    for function in KERNELS:
        _check(function)
        function.__globals__["print"] = _print
        register_jitable(**OPTIONS)(function)
    module = llvm.parse_assembly("")
    try:
        for export in EXPORTS:
            module.link_in(_compiled(export))
    finally:
        for function in KERNELS:
            function.__globals__.pop("print", None)
    module.link_in(_stubs(module))
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    target = llvm.Target.from_triple(triple)
    machine = target.create_target_machine(cpu, opt=3, reloc="pic", codemodel="small", jit=True)
    module.triple, module.data_layout = triple, str(machine.target_data)
    return machine.emit_object(module)


def _check(function: Callable[..., Any]) -> None:
    if any(step.opname == "RAISE_VARARGS" for step in dis.get_instructions(function)):
        raise UserError(
            f"the kernel {function.__name__} has a raise or an assert, which compiled code cannot"
            " report; use print, or run with NUMBA_DISABLE_JIT=1"
        )


def _compiled(function: Callable[..., Any]) -> Any:
    record, *integers, returned = function.__annotations__.values()
    result = numba.int64 if returned else numba.void
    signature = result(numba.from_dtype(record.dtype), *[numba.int64] * len(integers))
    compiled = numba.cfunc(signature, **OPTIONS)(function)
    module = llvm.parse_assembly(compiled.inspect_llvm())
    module.get_function(compiled.native_name).name = f"ahc022_{function.__name__}"
    return module


def _stubs(module: Any) -> Any:
    """numba's wrappers call its runtime to report an exception. Ours says so, and exits."""
    stubs = ir.Module()
    nothing = ir.FunctionType(ir.VoidType(), [])
    leave = ir.Function(stubs, ir.FunctionType(ir.VoidType(), [cgutils.int32_t]), "_exit")
    for function in module.functions:
        if function.is_declaration and function.name.startswith("numba_"):
            builder = ir.IRBuilder(ir.Function(stubs, nothing, function.name).append_basic_block())
            _write_error(builder, NEEDS_PYTHON, [])
            builder.call(leave, [cgutils.int32_t(1)])
            builder.unreachable()
    return llvm.parse_assembly(str(stubs))


def _print(*values: Any) -> None:
    """Stands for `print` in a compiled kernel. Writes numbers and fixed text to stderr."""


class _PrintTyping(templates.AbstractTemplate):  # type: ignore[misc]
    prefer_literal = True

    def generic(self, args: Any, keywords: Any) -> Any:
        printable = (types.Number, types.Boolean, types.StringLiteral)
        if not keywords and all(isinstance(kind, printable) for kind in args):
            return types.void(*args)
        return None


def _lower_print(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    words, numbers = [], []
    for value, kind in zip(args, signature.args, strict=True):
        if isinstance(kind, types.StringLiteral):
            words.append(kind.literal_value.replace("%", "%%"))
        else:
            words.append("%.9g")
            numbers.append(context.cast(builder, value, kind, types.float64))
    _write_error(builder, " ".join(words), numbers)
    return context.get_dummy_value()


templates.infer_global(_print)(_PrintTyping)
lower_builtin(_print, types.VarArg(types.Any))(_lower_print)


def _write_error(builder: Any, form: str, numbers: list[Any]) -> None:
    """dprintf(2, form + "\\n", *numbers)."""
    kind = ir.FunctionType(cgutils.int32_t, [cgutils.int32_t, cgutils.voidptr_t], var_arg=True)
    dprintf = cgutils.get_or_insert_function(builder.module, kind, "dprintf")
    data = cgutils.make_bytearray(f"{form}\n\0".encode())
    text = cgutils.global_constant(builder.module, "printed", data)
    builder.call(dprintf, [cgutils.int32_t(2), builder.bitcast(text, cgutils.voidptr_t), *numbers])
