from pathlib import Path

import numpy as np
import pytest

from ahc022.tester.problems.ahc022.estimate import BAND_NAMES, band_of, contest_best


def test_the_model_agrees_with_the_estimates_for_the_official_cases():
    text = (Path(__file__).parents[4] / "results/reference/official-cases.csv").read_text()
    cases = np.genfromtxt(text.splitlines(), delimiter=",", names=True)
    best = contest_best(cases["L"], cases["N"], cases["S"])
    assert np.log(cases["contest_best"] / best).std() < 0.09
    per_case = np.mean(cases["prototype"] / cases["contest_best"])
    assert np.mean(cases["prototype"] / best) == pytest.approx(per_case, abs=0.015)


def test_the_logarithm_is_interpolated_between_squares():
    assert contest_best(30, 80, 100) == pytest.approx(51631255)
    ends = np.log(contest_best(12, 97, [1, 4]))
    assert np.log(contest_best(12, 97, 2)) == pytest.approx(ends @ [2 / 3, 1 / 3])


def test_every_legal_noise_has_a_band():
    assert np.bincount(band_of(np.arange(1, 31) ** 2)).tolist() == [3, 6, 7, 7, 7]
    assert [BAND_NAMES[band_of(S)] for S in (12, 13, 900)] == ["1-9", "16-81", "576-900"]
