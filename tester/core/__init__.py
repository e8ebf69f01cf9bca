"""The words that every other part uses: problem, solver, case, game, outcome and condition.

A *case* is one input. A *game* is one play of one solver on one case, and has an *outcome*.
"""
