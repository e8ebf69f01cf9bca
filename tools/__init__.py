"""A solver, local tester, tuner and visualizer for AtCoder Heuristic Contest 022."""
