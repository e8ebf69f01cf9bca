from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread

from ahc022.solver.rules import placement_cost
from ahc022.tester.problems.ahc022.generator import generate
from ahc022.tester.problems.ahc022.inputs import format_input
from ahc022.visualizer.ahc022.game import ReplayedGame

FIELD = np.random.default_rng(0).integers(1001, size=(12, 12))
MOVES = [(3, -11, 5), "# a note", (4, 0, 0)]


@pytest.fixture
def output(case, output_of):
    text = output_of(case, FIELD, MOVES, wrong=2)
    Path("out.txt").write_text(text)
    return text


def test_the_parts_add_up_to_the_score(case, output):
    game = ReplayedGame("", case, output.encode())
    placement = placement_cost(FIELD.tolist())
    assert game.costs == {"Placement": placement, "Base": 2000, "Travel": 1600, "Fixed": 100_000}
    assert game.cell_costs.sum() == placement
    assert game.score == pytest.approx(1e14 * 0.64 / (placement + 103_600), abs=1)
    assert game.wrong == [0, 1]
    values = np.clip(FIELD.flat[game.cells_read] + case.noise[:2], 0, 1000)
    assert game.readings[:, 3].tolist() == values.tolist()


def test_an_output_cut_anywhere_is_drawn(ahc022, output):
    lines = output.splitlines(keepends=True)
    for count in (0, 5, 12, 13, 16, 40):
        Path("out.txt").write_text("".join(lines[:count]))
        assert "Score = 0 (the output ends before" in ahc022("vis", "in.txt", "out.txt")


def test_files_saved_on_windows_give_the_same_page(ahc022, output):
    ahc022("vis", "in.txt", "out.txt", "-o", "clean.html")
    for path in map(Path, ("in.txt", "out.txt")):
        path.write_text(path.read_text() + "\n", "utf-8-sig", newline="\r\n")
    ahc022("vis", "in.txt", "out.txt")
    assert Path("vis.html").read_bytes() == Path("clean.html").read_bytes()


def test_garbage_is_a_fault_and_no_error(ahc022, output):
    Path("out.txt").write_bytes(output.encode().replace(b"4 0 0", b"\xff\xfe"))
    assert "line 15: the line is not UTF-8" in ahc022("vis", "in.txt", "out.txt")


def test_the_largest_game_takes_under_2_mb(ahc022, output_of):
    """Random readings at the highest noise keep every belief moving."""
    case, rng = generate(0, 50, 100, 900), np.random.default_rng(0)
    moves = rng.integers([0, -49, -49], [100, 50, 50], (10_000, 3))
    Path("in.txt").write_text(format_input(case))
    Path("out.txt").write_text(output_of(case, rng.integers(1001, size=(50, 50)), moves))
    ahc022("vis", "in.txt", "out.txt")
    assert Path("vis.html").stat().st_size < 2e6


def test_a_still_shows_the_field_beside_an_empty_output(ahc022, output):
    Path(r"$\bad$").touch()
    ahc022("vis", "in.txt", "out.txt", r"$\bad$", "-o", "x.PNG")
    pixels = imread("x.PNG")[:, :, :3]
    hottest = (abs(pixels - [0.993, 0.906, 0.144]) < 0.03).all(axis=2)
    assert hottest[:, : pixels.shape[1] // 4].sum() > 500


def test_an_input_is_never_overwritten(ahc022, output):
    with pytest.raises(SystemExit):
        ahc022("vis", "in.txt", "out.txt", "-o", "out.txt")
    assert Path("out.txt").read_text() == output


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("in.txt", "one or two OUT"),
        ("in.txt out.txt out.txt out.txt", "one or two OUT"),
        ("in.txt out.txt --seed 1", "one or two OUT"),
        ("--run a b c", "one or two runs"),
        ("", "there are no runs"),
        ("--run a --seed 1", "no run 'a'"),
        ("out.txt in.txt", "out.txt, line"),
        ("in.txt missing.txt", "missing.txt"),
    ],
)
def test_bad_arguments_are_named(ahc022, output, line, message):
    assert message in ahc022("vis", *line.split(), status=2)
    assert not Path("vis.html").exists()
