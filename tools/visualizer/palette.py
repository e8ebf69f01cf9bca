"""Colours for pages and pictures, all safe for colour-blind readers."""

from plotly.colors import sequential

HEAT: list[str] = sequential.Viridis
# Okabe and Ito's set, ordered so that the first few also show on a dark page.
SERIES = ["#2f86d4", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#b3a800", "#8a8f98"]
WRONG = "#ff4f7b"
GREY = len(SERIES) - 1  # the place in SERIES of the colour for all the rest
