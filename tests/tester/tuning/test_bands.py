import math
import random
from collections import Counter
from itertools import product

import pytest

from ahc022.solver.errors import UserError
from ahc022.solver.table import Rule, parse_table, values_for
from ahc022.tester.core.case import Case
from ahc022.tester.core.conditions import inside
from ahc022.tester.core.generator import Seed
from ahc022.tester.core.params_file import format_table, tidy
from ahc022.tester.core.problem import Problem
from ahc022.tester.problems.ahc022.problem import AHC022
from ahc022.tester.tuning.bands import bands, label
from ahc022.tester.tuning.case_source import Generated, InputFiles

SAMPLE = [Case(0, {"L": 10, "N": 60, "S": 1})]


def test_bands_tile_every_legal_case_once():
    cut = bands(["s", "L", "N=80"], {}, AHC022(), SAMPLE)
    assert len(cut) == 5 * 3 * 2
    for S, L, N in product(range(1, 901, 3), (10, 22, 23, 24, 37, 50), (60, 79, 80, 100)):
        assert sum(inside({"S": S, "L": L, "N": N}, band) for band in cut) == 1


def test_bands_stay_inside_the_scope():
    cut = bands(["S=4,50,500"], {"S": (9.0, 100.0), "L": (10.0, 10.0)}, AHC022(), SAMPLE)
    assert list(map(label, cut)) == ["S 9-49, L 10", "S 50-100, L 10"]


def test_another_contests_bands_leave_no_gap_between_floats():
    sample = [Case(k, {"p": k / 10}) for k in range(10)]
    cut = bands(["p"], {}, Problem("other", ("p",)), sample)
    for p in (-1e9, 0.29999999999, 0.3, 0.65, 1e9):
        assert sum(inside({"p": p}, band) for band in cut) == 1


@pytest.mark.parametrize("word", ["Q", "S=a", "S=1-9", "S=inf"])
def test_bad_bands(word):
    with pytest.raises(UserError):
        bands([word], {}, AHC022(), SAMPLE)


def test_generated_cases_are_even_over_S_and_each_replay_is_fresh():
    source, band = Generated(AHC022().generator, {}, 60, None), {"S": (1, 9), "L": (10, 20)}
    assert set(Counter(case.features["S"] for case in source.search({})).values()) == {2}
    sets = [source.search(band)]
    sets += [source.fresh(band, 30, salt, turn, 2) for salt in "ab" for turn in (0, 1)]
    cases = [case for each in sets for case in each]
    assert len({case.seed for case in cases}) == 180
    assert all(inside(case.features, band) for case in cases)


@pytest.mark.parametrize(("chosen", "searched"), [(0, 20), (5, 5), (40, 20)])
def test_a_folder_holds_cases_back_even_from_copies(chosen, searched):
    files = [Case(k, {"n": k % 40}, file=f"{k}.txt", key=k % 40) for k in range(80)]
    source = InputFiles(files, 60, files[:chosen] or None, ["n"])
    sets = [source.search({}), *(source.fresh({}, 99, "", turn, 2) for turn in (0, 1))]
    assert len(sets[0]) == searched
    assert sorted(case.key for each in sets for case in each) == list(range(40))


def test_a_written_table_means_the_same_as_the_one_given():
    rng = random.Random(0)
    spans = [(1, 3), (2, 2), (2.5, 4), (-math.inf, 2), (3, math.inf)]
    for _ in range(300):
        table = [
            Rule(
                {
                    name: rng.choice([1, 2.5, 'a"b'])
                    for name in rng.sample("xyz", rng.randint(0, 2))
                },
                {name: rng.choice(spans) for name in rng.sample("LS", rng.randint(0, 2))},
            )
            for _ in range(5)
        ]
        written = parse_table(format_table(table), "")
        for L, S in product(range(6), repeat=2):
            assert values_for(written, {"L": L, "S": S}) == values_for(table, {"L": L, "S": S})


def test_retuning_a_band_does_not_grow_the_table():
    low, high = {"S": (1, 9)}, {"S": (10, 900)}
    table = [Rule({"x": 1}, low), Rule({"x": 2}, high), Rule({"x": 3}, low)]
    assert tidy(table) == [Rule({}), *table[1:]]


def test_fresh_cases_are_like_the_chosen_ones():
    generator = AHC022().generator
    chosen = generator.cases([Seed(k, {"S": 1 if k < 8 else 900, "N": 60}) for k in range(10)])
    fresh = Generated(generator, {}, 60, chosen).fresh({}, 30, "a", 0, 1)
    assert Counter((c.features["S"], c.features["N"]) for c in fresh) == {(1, 60): 24, (900, 60): 6}
    assert min(case.seed for case in fresh) > 10**9
