"""`run --sweep` allows for the number of its values, so that luck seldom gives a verdict."""

import json

import numpy as np
from scipy import stats

LOSSES = [9, 2, 7, -1, 8, 3, 6, 1]


def test_a_sweep_of_more_values_needs_more_evidence(toy, here):
    toy({f"in/{k:04}.txt": f"{loss}\n" for k, loss in enumerate(LOSSES)})
    toy({"main.sh": 'read loss\necho "$((1000 - (T > 1) * loss))"\n'})

    def second(values):
        line = f"run --json --measure total --sweep T={values} -- sh main.sh"
        code, out, err = here(*line.split())
        assert code == 0, err
        return next(row for row in json.loads(out)["sweep"] if row["values"] == {"T": "2"})

    of_two, of_five = second("1,2"), second("1,2,3,4,5")
    assert (of_two["verdict"], of_five["verdict"]) == ("worse", "no clear difference")
    ten_pairs = stats.t.isf(0.025 / 10, len(LOSSES) - 1) * stats.sem(LOSSES)
    assert of_five["high"] >= ten_pairs - np.mean(LOSSES) > 0 > of_two["high"]
