"""The hot loops of the joint decoder and of self-play.

They are plain Python on the typed records of `state`, and allocate nothing. `compiler` turns them
into machine code with numba, and `ahc022.solver.machine` runs that. With NUMBA_DISABLE_JIT=1 it
runs the Python instead, so that a debugger and tracebacks work.

`ahc022.solver.decoders.reference` has the same maths in a page of numpy. Read that first.
"""
