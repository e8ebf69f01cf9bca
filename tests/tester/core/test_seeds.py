from collections import defaultdict
from contextlib import suppress
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ahc022.solver.errors import UserError
from ahc022.tester.core import generator as seed_lists
from ahc022.tester.core.generator import Seed
from ahc022.tester.problems.ahc022.generator import sizes
from ahc022.tester.problems.ahc022.problem import AHC022

SQUARES = [k * k for k in range(1, 31)]


def parse_spec(spec):
    return seed_lists.parse_spec(spec, AHC022().generator)


def even_over_S(first, each):
    """The first `each` seeds from `first` on for every S, in rounds of 30 that each cover all S."""
    found = defaultdict(list)
    seeds = count(first)
    while any(len(found[S]) < each for S in SQUARES):
        seed = next(seeds)
        found[sizes(seed)[2]].append(seed)
    return [found[S][rank] for rank in range(each) for S in SQUARES]


@pytest.mark.parametrize(
    ("name", "first", "size"),
    [("quick", 0, 30), ("tuning", 10_000, 600), ("validation", 20_000, 600), ("system", 0, 3000)],
)
def test_a_shipped_list_follows_its_rule_and_every_30_cover_all_S(name, first, size):
    seeds = [seed.seed for seed in parse_spec(name)]
    assert seeds == even_over_S(first, size // 30)
    assert len(set(seeds)) == size
    assert [sizes(seed)[2] for seed in seeds] == SQUARES * (size // 30)


def test_seeds_for_tuning_validating_and_reporting_are_apart():
    system, tuning, validation = map(parse_spec, ("system", "tuning", "validation"))
    assert max(system).seed < 10_000 <= min(tuning).seed
    assert max(tuning) < min(validation)


@pytest.mark.parametrize("spec", ["1-3,7", "1,2,3,7", " 1 - 3, 7,", "1..3 7", "1–3,7"])
def test_ranges_and_lists(spec):
    assert parse_spec(spec) == [Seed(1), Seed(2), Seed(3), Seed(7)]


@pytest.mark.parametrize("spec", ["", "5-1", "-3", "x", "0-99999999999", str(2**64)])
def test_bad_specs(spec):
    with pytest.raises(UserError, match="seeds"):
        parse_spec(spec)


def test_a_file_as_windows_saves_it(tmp_path):
    path = tmp_path / "seeds.txt"
    path.write_bytes(b"\xef\xbb\xbf5 \r\n\r\n# hard\r\n6\t10 0 4")
    assert parse_spec(str(path)) == [Seed(5), Seed(6, {"L": 10, "S": 4})]


@pytest.mark.parametrize("line", ["1 2", "x", "-1", "1 9 0 0", "1 0 0 901", str(2**64)])
def test_a_bad_line_is_named(tmp_path, line):
    path = tmp_path / "seeds.txt"
    path.write_text(f"1\n\n{line}\n")
    with pytest.raises(UserError, match=r"seeds\.txt, line 3"):
        parse_spec(str(path))


QUICK = settings(derandomize=True, max_examples=100, deadline=None, database=None)
SEEDS = st.integers(0, 2**64 - 9)


@QUICK
@given(
    st.lists(st.tuples(SEEDS, st.integers(0, 5)), min_size=1, max_size=4),
    st.sampled_from(["-", " - ", "..", "–", "－", "〜"]),
    st.sampled_from([",", ", ", " ", "，"]),
)
def test_any_spelling_of_ranges(ranges, dash, comma):
    spec = comma.join(f"{low}{dash}{low + more}" if more else str(low) for low, more in ranges)
    wanted = [Seed(low + k) for low, more in ranges for k in range(more + 1)]
    assert seed_lists.parse_spec(spec, None) == wanted


@QUICK
@given(st.lists(SEEDS, min_size=1), st.sampled_from(["\n", " \n\n", "\t# 7\n", "\u3000\n"]))
def test_any_layout_of_a_list(seeds, end):
    text = "".join(f" {seed}{end}" for seed in seeds)
    assert seed_lists.parse_list(text, "list", None) == list(map(Seed, seeds))


@QUICK
@given(st.text("019-,. \n#x²\0", max_size=8) | st.sampled_from(["x" * 300, "."]))
def test_any_text_gives_seeds_or_is_refused(text):
    for parse in (parse_spec, lambda text: seed_lists.parse_list(text, "list", None)):
        with suppress(UserError):
            assert all(0 <= seed < 2**64 for seed, _ in parse(text))
