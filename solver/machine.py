"""The kernels as machine code: shipped with a submission, or compiled once and kept.

Loading takes milliseconds and needs llvmlite only, where importing numba and compiling would take
more than the time limit.
"""

import contextlib
import ctypes
import hashlib
import os
import pkgutil
from functools import cache
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from ahc022.solver import kernels
from ahc022.solver.parts import read_file

JUDGE = ("x86_64-unknown-linux-gnu", "x86-64-v3")  # AVX2 and FMA, which servers have since 2013
SHIPPED: dict[tuple[str, str], bytes] = {}  # by target; a submission fills it


def host() -> tuple[str, str]:
    """The target for this machine. Where it can be the judge's it is, so games are identical."""
    if llvmlite.__version__.split(".") < ["0", "45"]:
        llvm.initialize()
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple = llvm.get_process_triple()
    if not (triple.startswith("x86_64") and llvm.get_host_cpu_features().get("avx2")):
        return triple, "generic"
    return JUDGE if "linux" in triple else (triple, JUDGE[1])


def object_code(target: tuple[str, str]) -> bytes:
    if target in SHIPPED:
        return SHIPPED[target]
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = os.path.join(home, "ahc022")
    path = os.path.join(folder, f"{_fingerprint(target)}.o")
    with contextlib.suppress(OSError), open(path, "rb") as file:
        digest, code = file.read(32), file.read()
        if digest == hashlib.sha256(code).digest():
            return code
    code = _compile(target)
    with contextlib.suppress(OSError):  # with nowhere to keep it, the game is still played
        os.makedirs(folder, exist_ok=True)
        with open(path, "wb") as out:
            out.write(hashlib.sha256(code).digest() + code)
    return code


def _fingerprint(target: tuple[str, str]) -> str:
    names = [f"kernels/{module.name}" for module in pkgutil.iter_modules(kernels.__path__)]
    sources = [read_file(f"{name}.py") for name in [*sorted(names), "likelihood", "rules"]]
    return hashlib.sha256(repr((target, llvmlite.__version__, sources)).encode()).hexdigest()[:24]


def _compile(target: tuple[str, str]) -> bytes:
    os.environ.update(NUMBA_CPU_NAME=host()[1], NUMBA_CPU_FEATURES="", NUMBA_DISABLE_JIT="0")
    from ahc022.solver.kernels.compiler import compile_kernels

    return compile_kernels(*target)


@cache
def load() -> Any:
    """The linked kernels. The first call after an install compiles them, which takes a while."""
    target = host()
    machine = llvm.Target.from_triple(target[0]).create_target_machine()
    linker = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    linker.add_object_file(llvm.ObjectFileRef.from_data(object_code(target)))
    linker.finalize_object()
    return linker


@cache
def function(name: str, integers: int) -> Any:
    """A kernel that takes the record's address and so many integers."""
    prototype = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, *[ctypes.c_int64] * integers)
    return prototype(load().get_function_address(f"ahc022_{name}"))
