"""The colours of AHC022's pictures."""

from ahc022.visualizer import palette

HEAT, SERIES, WRONG = palette.HEAT, palette.SERIES, palette.WRONG
COSTS = {"Placement": SERIES[0], "Base": SERIES[2], "Travel": SERIES[1], "Fixed": SERIES[-1]}
BELIEF = "#ffa53d"
