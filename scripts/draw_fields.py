"""Redraw docs/images/fields.png: the solver's field for one layout at several levels of noise."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ahc022.solver.game import play
from ahc022.tester.problems.ahc022.generator import generate
from ahc022.tester.problems.ahc022.referee import Referee

PANELS = [(40, 1), (40, 9), (40, 49), (40, 256), (40, 784), (16, 784)]


def main() -> None:
    figure = Figure(figsize=(10.5, 6), layout="constrained")
    for axes, (L, S) in zip(figure.subplots(2, 3).flat, PANELS, strict=True):
        case = generate(0, L, 80, S)
        referee = Referee(case)
        play(case.layout, referee)
        field = np.array(referee.field)
        shift = L // 2 - np.array(divmod(field.argmax(), L))  # the torus, turned to show the peak
        figure.colorbar(axes.imshow(np.roll(field, shift, (0, 1))), shrink=0.9)
        y, x = ((case.layout.exits + shift) % L).T
        axes.scatter(x, y, s=4, color="white", linewidths=0)
        axes.set(title=f"L = {L}, S = {S}", xticks=[], yticks=[])
    figure.savefig(Path(__file__).resolve().parent.parent / "docs/images/fields.png", dpi=80)


if __name__ == "__main__":
    main()
