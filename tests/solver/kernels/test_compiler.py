"""Compiling, on small kernels of the tests' own, each time in a new process."""

import os
import subprocess
import sys

START = """
import hashlib, sys
from ahc022.solver import machine
from ahc022.solver.kernels import compiler
from ahc022.solver.kernels.lanes import KERNELS, kernel
from ahc022.solver.kernels.state import Row
KERNELS.clear()

@kernel
def inner(row: Row, n: int) -> int:
    {}
    return row.exit[n]

@kernel
def outer(row: Row, n: int) -> int:
    return inner(row, n) + 1

compiler.EXPORTS[:] = [outer]
machine.object_code = machine._compile
"""


def run(line, rest, **environment):
    command = [sys.executable, "-P", "-c", START.format(line) + rest]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_a_print_in_a_kernel_goes_to_stderr():
    done = run("print('100% of', n, row.entropy + 0.5)", "print(machine.compiled(outer)(Row(), 3))")
    assert (done.stdout, done.stderr) == ("1\n", "100% of 3 0.5\n")


def test_an_assert_in_a_kernel_is_refused_by_name():
    assert "the kernel inner has a raise or an assert" in run("assert n", "machine.load()").stderr


def test_an_exception_from_numba_itself_ends_the_process_with_a_message():
    done = run("for _ in range(0, 5, n): pass", "machine.compiled(outer)(Row(), 0)")
    assert "NUMBA_DISABLE_JIT=1" in done.stderr
    assert done.returncode == 1


def test_the_users_numba_settings_do_not_reach_the_code():
    digest = "print(hashlib.sha256(machine._compile(machine.JUDGE)).hexdigest())"
    usual = run("pass", digest).stdout
    assert len(usual) == 65
    assert run("pass", digest, NUMBA_OPT="0", NUMBA_BOUNDSCHECK="1").stdout == usual
