from math import nan

import pytest

from ahc022.tester.stats.measures import relative


@pytest.mark.parametrize(
    ("score", "best", "maximise", "expected"),
    [
        (50, 200, True, 0.25),
        (220, 200, True, 1.1),
        (200, 50, False, 0.25),
        (-200, -50, True, 0.25),
        (-50, -200, False, 0.25),
        (0, 0, False, 1),
        (3, 0, False, 0),
        (-3, 5, True, 0),
        (nan, 5, True, 0),
        (nan, 5, False, 0),
        (nan, nan, True, 0),
    ],
)
def test_better_is_higher_whatever_the_direction_and_sign(score, best, maximise, expected):
    assert relative(score, best, maximise) == pytest.approx(expected)
