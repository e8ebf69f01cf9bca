from types import SimpleNamespace

import numpy as np
import pytest

from ahc022.solver.table import Rule
from ahc022.tester.core.game import Outcome
from ahc022.tester.stats.measures import Scale
from ahc022.tester.tuning.replay import Replay, overall


def replayed(score, size=45, play=True):
    """On a stand-in for a batch, whose games score `score(values, case)`."""

    def games(jobs):
        return enumerate(Outcome("AC", score(job.table, job.case)) for job in jobs)

    batch = SimpleNamespace(play=games, width=1)
    replay = Replay(batch, [[], [Rule({"x": 1})]], range(size), Scale("relative"))
    if play:
        replay.play()
    return replay


def test_equal_values_seldom_gain_against_a_moving_best():
    rng = np.random.default_rng(0)
    decisions = [replayed(lambda *_: rng.lognormal(0, 0.5), 20).decision() for _ in range(200)]
    assert abs(np.mean([decision.difference.mean for decision in decisions])) < 0.03
    assert sum(decision.sign > 0 for decision in decisions) <= 10


def test_a_clear_answer_stops_early_and_its_record_gives_the_same():
    rng = np.random.default_rng(0)
    replay = replayed(lambda values, case: (1 + len(values)) * rng.lognormal(0, 0.05), 180)
    assert replay.decision().sign == 1 and 120 <= replay.tally.played.sum() < 130
    again = replayed(None, 180, play=False)
    again.restore(replay.record())
    assert again.decision() == replay.decision()


def test_the_overall_gain_weighs_bands_by_their_share_of_cases():
    rng = np.random.default_rng(0)
    intervals = [
        overall([(0.1, rng.normal(1, 1, 50)), (0.5, rng.normal(0.2, 1, 20))]) for _ in range(500)
    ]
    assert np.mean([interval.mean for interval in intervals]) == pytest.approx(0.2, abs=0.02)
    assert np.mean([interval.low < 0.2 < interval.high for interval in intervals]) > 0.9
