"""Solvers that take turns on the same cases until it is clear which is better."""
