import re

import pytest

from ahc022.solver.errors import UserError
from ahc022.tester.settings import load

PROBLEM = '[problem]\nscorer = "vis {in} {out}"\nobjective = "min"\n'


def loaded(folder, text):
    (folder / "ahc022.toml").write_bytes(text.encode())
    return load(folder / "ahc022.toml")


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
