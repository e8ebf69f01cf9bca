import pytest

from ahc022.tester.commands.options.contest import Contest
from ahc022.tester.core.outcome import Outcome
from ahc022.tester.problems.external.scoring import scored_by_tool


@pytest.mark.parametrize(
    ("setting", "said", "status", "score"),
    [
        ("", "Moves = 3\nScore = 1,200\n", "AC", 1200),
        ("", "Score = 0\n\n", "AC", 0),
        ("", "Out of range: 7\nScore = 0\n", "WA", 0),
        ("", "Score = -1\n", "WA", 0),
        ("", "Score = nan\n", "WA", 0),
        ("lowest_score = 0", "Moves = 3\nScore = 0\n", "AC", 0),
        ("lowest_score = 0", "Score = -1\n", "WA", 0),
        ("lowest_score = 1", "Score = 0\n", "WA", 0),
        ("lowest_score = -1e18", "Score = -2.5\n", "AC", -2.5),
    ],
)
def test_which_scores_are_legal(tmp_path, setting, said, status, score):
    path = tmp_path / "ahc022.toml"
    path.write_text(f'[problem]\nscorer = "s"\nobjective = "min"\n{setting}')
    outcome = scored_by_tool(Outcome("AC"), Contest(path).problem.scoring, 0, said.encode())
    assert (outcome.status, outcome.score) == (status, score)
    assert ("set lowest_score" in outcome.message) == (
        status == "WA" and not setting and "nan" not in said
    )
