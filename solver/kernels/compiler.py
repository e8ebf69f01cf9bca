"""Turns the kernels into one object file that runs without numba."""

from typing import Any

import llvmlite.binding as llvm
import numba

from ahc022.solver.kernels import assignment, matching, offsets, policy, selfplay
from ahc022.solver.kernels.state import STATE

# Each takes the record and then integers, and returns an integer, a bool or nothing.
EXPORTS: list[Any] = [
    offsets.survey,
    policy.start,
    policy.choose,
    policy.observe,
    matching.propagate,
    matching.believe,
    assignment.assign,
    selfplay.rehearse,
    selfplay.relax,
]


def compile_kernels(triple: str, cpu: str) -> bytes:
    module = llvm.parse_assembly("")
    for export in EXPORTS:
        function = export.py_func
        integers = [numba.int64] * (function.__code__.co_argcount - 1)
        result = numba.int64 if function.__annotations__["return"] else numba.void
        signature = result(numba.from_dtype(STATE), *integers)
        compiled = numba.cfunc(signature, error_model="numpy", _nrt=False)(function)
        part = llvm.parse_assembly(compiled.inspect_llvm())
        part.get_function(compiled.native_name).name = f"ahc022_{function.__name__}"
        module.link_in(part)
    # numba's wrappers call its runtime to report exceptions, which the kernels never raise.
    missing = [f.name for f in module.functions if f.is_declaration and f.name.startswith("numba_")]
    stubs = [f"define void @{name}() {{ call void @llvm.trap() unreachable }}" for name in missing]
    module.link_in(llvm.parse_assembly("\n".join(["declare void @llvm.trap()", *stubs])))
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    target = llvm.Target.from_triple(triple)
    machine = target.create_target_machine(cpu, opt=3, reloc="pic", codemodel="small", jit=True)
    module.triple, module.data_layout = triple, str(machine.target_data)
    return machine.emit_object(module)
