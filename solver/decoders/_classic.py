"""What the classic decoders share: when a search is over."""

from ahc022.solver.params import number

DOUBT = number(
    "doubt",
    0.001,
    1e-9,
    0.5,
    "a search ends when the chance that its likeliest answer is wrong falls below this",
    tune=(0.0001, 0.05),
    log=True,
    parts=("independent", "exit-first"),
)
SHARE = number(
    "share",
    100,
    1,
    10_000,
    "most readings for one wormhole",
    parts=("independent", "halving"),
)
