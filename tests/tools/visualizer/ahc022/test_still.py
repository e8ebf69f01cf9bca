import io
import warnings

import numpy as np
from matplotlib.figure import Figure

from ahc022.visualizer.ahc022.game import ReplayedGame
from ahc022.visualizer.ahc022.still import save_still


def test_long_and_japanese_names_fit_and_can_be_told_apart(case, output_of, monkeypatch):
    output = output_of(case, np.eye(12, dtype=int), [(0, 0, 0)] * 5).encode()
    games = [ReplayedGame("焼きなまし" * 30 + end, case, output) for end in ("その1", "その2")]
    games[1] = ReplayedGame(games[1].name, case, output, failure="TLE: " + "a long reason " * 30)
    figures, save = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda f, *a, **k: (figures.append(f), save(f, *a, **k)))
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph|constrained_layout")
        save_still("入力" * 100, games, io.BytesIO())
    [figure] = figures
    titles = [text for axes in figure.axes for text in axes.texts]
    assert ["その1" in titles[0].get_text(), "その2" in titles[1].get_text()] == [True, True]
    first, second, heading = (text.get_window_extent() for text in [*titles, *figure.texts])
    assert not (first.overlaps(second) or first.overlaps(heading) or second.overlaps(heading))
    assert all(
        figure.bbox.contains(*corner) for b in (first, second, heading) for corner in b.corners()
    )
