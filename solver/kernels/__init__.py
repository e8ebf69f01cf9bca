"""The hot loops, in numba. Only `compiler` imports them; `ahc022.solver.machine` runs the result.

Every kernel takes the one `State` record, `g`, and allocates nothing.
"""
