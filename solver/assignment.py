"""A decoder's last step: a different exit for each wormhole."""

from ahc022.solver.board import Floats
from ahc022.solver.kernels.assignment import assign
from ahc022.solver.kernels.state import Assignment
from ahc022.solver.machine import compiled


def best_assignment(merit: Floats) -> list[int]:
    """The exit of each wormhole, all different, with the greatest sum of merit[wormhole, exit]."""
    N, record = len(merit), Assignment()
    record.penalty[:N, :N] = (merit.max(axis=1, keepdims=True) - merit).clip(max=1e9)
    compiled(assign)(record, N)
    return record.answer[:N].tolist()
