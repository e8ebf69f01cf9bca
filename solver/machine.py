"""The kernels as machine code: shipped with a submission, or compiled once and kept.

Loading takes milliseconds and needs llvmlite only, where importing numba and compiling would take
more than the time limit. With NUMBA_DISABLE_JIT=1 the kernels run as the Python that they are.
"""

import contextlib
import ctypes
import hashlib
import os
import pkgutil
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite
import llvmlite.binding as llvm

from ahc022.solver import kernels
from ahc022.solver.parts import read_file

JUDGE = ("x86_64-unknown-linux-gnu", "x86-64-v3")  # a level that servers have had since 2013
NEEDED = ("avx2", "bmi2", "fma")
ALSO_COMPILED = ("likelihood", "rules", "machine")  # besides kernels/, what the code depends on
SHIPPED: dict[tuple[str, str], bytes] = {}  # by target; a submission fills it
# Set outright, since they would otherwise come from a .numba_config.yaml in the working folder.
PINNED = {
    "NUMBA_OPT": "3",
    "NUMBA_BOUNDSCHECK": "0",
    "NUMBA_DEBUGINFO": "0",
    "NUMBA_DISABLE_JIT": "0",
    "NUMBA_CPU_FEATURES": "",
}

Kernel = TypeVar("Kernel", bound=Callable[..., Any])


def host() -> tuple[str, str]:
    """The target for this machine. Where it can be the judge's it is, so games are identical."""
    if llvm.llvm_version_info[0] < 20:  # later ones start by themselves, and refuse this call
        llvm.initialize()
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple = llvm.get_process_triple()
    if not (triple.startswith("x86_64") and all(map(llvm.get_host_cpu_features().get, NEEDED))):
        return triple, "generic"
    return JUDGE if "linux" in triple else (triple, JUDGE[1])


def object_code(target: tuple[str, str]) -> bytes:
    if target in SHIPPED:
        return SHIPPED[target]
    folder = _cache_folder()
    if folder is None:
        return _compile(target)
    path = folder / f"{_fingerprint(target)}.o"
    with contextlib.suppress(OSError):
        kept = path.read_bytes()  # a digest, so that a torn file is never run, and then the code
        if kept[:32] == hashlib.sha256(kept[32:]).digest():
            return kept[32:]
    code = _compile(target)
    with contextlib.suppress(OSError):
        path.write_bytes(hashlib.sha256(code).digest() + code)
    return code


def _cache_folder() -> Path | None:
    """What is kept there gets run, so it must be the user's own."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    spare = Path(os.environ.get("TMPDIR", "/tmp"), f"ahc022.{os.getuid()}")
    for folder in filter(Path.is_absolute, [Path(home, "ahc022"), spare]):
        with contextlib.suppress(OSError):
            folder.mkdir(0o700, parents=True, exist_ok=True)
            if folder.lstat().st_uid == os.getuid() and os.access(folder, os.W_OK):
                return folder
    return None


def _fingerprint(target: tuple[str, str]) -> str:
    names = [f"kernels/{module.name}" for module in pkgutil.iter_modules(kernels.__path__)]
    sources = [read_file(f"{name}.py") for name in [*sorted(names), *ALSO_COMPILED]]
    return hashlib.sha256(repr((target, llvmlite.__version__, sources)).encode()).hexdigest()[:24]


def _compile(target: tuple[str, str]) -> bytes:
    """The code is kept and shipped, so none of the user's settings for numba may reach it."""
    theirs = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("NUMBA_")}
    ours = PINNED | {"NUMBA_CPU_NAME": host()[1]}
    os.environ.update(ours)
    try:
        from numba.core import config

        config.reload_config()
        from ahc022.solver.kernels.compiler import compile_kernels

        return compile_kernels(*target)
    finally:
        for name in ours:
            del os.environ[name]
        os.environ.update(theirs)


def jit_is_off() -> bool:
    return os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")


@cache
def load() -> Any:
    """The linked kernels. The first call after an install compiles them, which takes a while."""
    if jit_is_off():
        return None
    target = host()
    machine = llvm.Target.from_triple(target[0]).create_target_machine()
    linker = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    linker.add_object_file(llvm.ObjectFileRef.from_data(object_code(target)))
    linker.finalize_object()
    return linker


def compiled(kernel: Kernel) -> Kernel:
    """The machine code of one of `compiler.EXPORTS`, to be called just as the kernel is."""
    return kernel if jit_is_off() else cast(Kernel, _linked(kernel))


@cache
def _linked(kernel: Callable[..., Any]) -> Callable[..., int]:
    address = load().get_function_address(f"ahc022_{kernel.__name__}")
    if not address:
        raise LookupError(f"{kernel.__name__} is not in the EXPORTS of kernels/compiler.py")
    integers = [ctypes.c_int64] * (kernel.__code__.co_argcount - 1)
    function = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, *integers)(address)
    return lambda record, *numbers: function(record.address, *numbers)
