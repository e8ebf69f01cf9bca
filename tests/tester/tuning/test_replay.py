import numpy as np
import pytest

from ahc022.tester.tuning.replay import Replay, overall
from ahc022.tester.tuning.table import Yardstick


def replayed(score, size=45):
    replay = Replay(range(size), Yardstick(np.full(size, np.nan), fixed=False))
    replay.play({"x": 1}, lambda due: enumerate(score(values, case) for values, case in due))
    return replay


def test_equal_values_seldom_gain_against_a_moving_best():
    rng = np.random.default_rng(0)
    decisions = [replayed(lambda *_: rng.lognormal(0, 0.5), 20).decision() for _ in range(200)]
    assert abs(np.mean([decision.difference.mean for decision in decisions])) < 0.03
    assert sum(decision.sign > 0 for decision in decisions) <= 10


def test_a_clear_answer_stops_early_and_its_record_gives_the_same():
    rng = np.random.default_rng(0)
    replay = replayed(lambda values, case: (1 + len(values)) * rng.lognormal(0, 0.05), 180)
    assert replay.decision().sign == 1 and replay.played.sum() < 40
    again = Replay(replay.cases, replay.yardstick)
    again.restore(replay.record())
    assert again.decision() == replay.decision()


def test_the_overall_gain_weighs_bands_by_their_share_of_cases():
    rng = np.random.default_rng(0)
    intervals = [
        overall([(0.1, rng.normal(1, 1, 50)), (0.5, rng.normal(0.2, 1, 20))]) for _ in range(500)
    ]
    assert np.mean([interval.mean for interval in intervals]) == pytest.approx(0.2, abs=0.02)
    assert np.mean([interval.low < 0.2 < interval.high for interval in intervals]) > 0.9
