import re
import tomllib
from pathlib import Path

import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

from ahc022.solver.errors import UserError
from ahc022.solver.table import parse_table, values_for
from ahc022.tester.init.draft import Draft
from ahc022.tester.settings import Keys, ProblemKeys, find_settings

PROBLEM = '[problem]\nscorer = "vis {in} {out}"\nobjective = "min"\n'


def loaded(folder, text):
    (folder / "ahc022.toml").write_bytes(text.encode())
    return find_settings(folder / "ahc022.toml")


def test_a_file_as_windows_saves_it(tmp_path):
    text = (
        f'command = "./a.out \'a b\'"\ntime-limit = 2\n\n[set]\nT = 1.5\n{PROBLEM}inputs = "in"\n'
    )
    config = loaded(tmp_path, "\ufeff" + text.replace("\n", " \r\n"))
    assert config.keys == loaded(tmp_path, text).keys
    assert (config.command, config.keys.time_limit, config.values) == (
        ("./a.out", "a b"),
        2,
        {"T": 1.5},
    )
    assert (config.inputs, config.results) == (tmp_path / "in", tmp_path / "results")
    assert config.problem.objective == "min"


def test_a_long_list_of_seeds_and_an_unknown_home(tmp_path):
    seeds = ",".join(map(str, range(200)))
    config = loaded(tmp_path, f'seeds = "{seeds}"\nresults = "~nobody-at-all"')
    assert (config.seeds, config.results.name) == (seeds, "~nobody-at-all")


def test_a_shell_is_used_only_for_its_syntax(tmp_path):
    assert loaded(tmp_path, 'command = "A=1 ./a.out"').command[:3] == ("sh", "-c", "A=1 ./a.out")
    assert loaded(tmp_path, 'command = "./a.out --t={T}"').command == ("./a.out", "--t={T}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('\ncomand = "x"', "line 2: unknown key 'comand' (did you mean command?)"),
        ('\n\njobs = "4"', "line 3: jobs must be a positive integer"),
        ("time_limit = 0", "line 1: time_limit must be a positive number"),
        ("\ncommand = ./a.out", "line 2"),
        ("\njobs =\u30004", "line 2, column 7); type a plain space"),
        ('jobs = 1\ncommand = "./a', "line 2"),
        ('command = "a \'b"', "line 1: command: No closing quotation"),
        ("[set]\nA = [1]", "line 2: A must be a number or text"),
        ('[problem]\nobjective = "max"', "line 1: [problem] needs a tester"),
        ('[problem]\ntester = "t"', "needs objective"),
        (PROBLEM + 'score_pattern = "Score"', "line 4: score_pattern needs (parentheses)"),
        (PROBLEM + 'score_pattern = "("', "line 4: score_pattern is not a regular expression"),
        (PROBLEM + "lowest_score = -inf", "line 4: lowest_score must be finite"),
        (PROBLEM + 'features = ["relative"]', "line 4: 'relative' cannot name a feature"),
        (PROBLEM + 'features = ["N", "score"]', "line 4: 'score' cannot name a feature"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(UserError, match=rf"ahc022\.toml.*{re.escape(message)}"):
        loaded(tmp_path, text)


QUICK = settings(derandomize=True, max_examples=150, deadline=None, database=None)
VALUES = st.recursive(
    st.sampled_from([0, -1, 2.5, 1e400, True, "", "max", "a 'b", "N", "(a)", "~nobody-at-all/x"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("N"), inner),
    max_leaves=3,
)


@QUICK
@given(
    st.dictionaries(st.sampled_from(Keys.__struct_fields__), VALUES, max_size=2),
    st.dictionaries(st.sampled_from(ProblemKeys.__struct_fields__), VALUES, max_size=1),
)
def test_any_values_load_or_are_refused_by_the_files_name(tmp_path_factory, keys, problem):
    text = tomli_w.dumps({"problem": {"scorer": "vis", "objective": "min"} | problem} | keys)
    try:
        loaded(tmp_path_factory.mktemp("settings"), text).features(("M",), ())
    except UserError as error:
        assert "ahc022.toml" in str(error)


@QUICK
@given(st.text(min_size=1), st.text(min_size=1))
def test_what_init_writes_reads_back(command, pattern):
    draft = Draft({"command": command}, {"score_pattern": pattern, "features": ["N", "M"]})
    assert tomllib.loads(draft.text()) == draft.keys | {"problem": draft.problem}


RANGES = st.dictionaries(st.sampled_from("NM"), st.lists(st.integers(0, 3), min_size=2, max_size=2))
RULES = st.lists(
    st.tuples(st.dictionaries(st.sampled_from("TK"), st.integers() | st.text()), RANGES)
)


@QUICK
@given(RULES, st.integers(0, 3), st.integers(0, 3))
def test_in_a_parameter_table_the_last_rule_that_holds_wins(rules, N, M):
    case, wanted = {"N": N, "M": M}, {"T": 0.5}
    written = [values | {k: sorted(v) for k, v in ranges.items()} for values, ranges in rules]
    for values, ranges in rules:
        if all(min(ends) <= case[name] <= max(ends) for name, ends in ranges.items()):
            wanted |= values
    table = parse_table(tomli_w.dumps({"T": 0.5, "rule": written}), "table")
    assert values_for(table, case) == wanted


def test_the_reference_names_every_key():
    reference = (Path(__file__).parents[2] / "docs/settings.md").read_text("utf-8")
    for key in (*Keys.__struct_fields__, *ProblemKeys.__struct_fields__):
        assert f"`{key}`" in reference or f"`[{key}]`" in reference
