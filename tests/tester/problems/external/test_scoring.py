import pytest

from ahc022.tester.core.game import Outcome
from ahc022.tester.problems.external.scoring import Scoring, scored_by_tool

USUAL = Scoring("scorer", r"Score\s*=\s*(\S+)", None, maximize=False)
CARGO = "    Finished `release` profile in 0.1s\n     Running `target/release/vis`\n"


def score_of(said, output="", **settings):
    outcome = Outcome("AC", output=output.encode())
    said = outcome.output if said is None else said.encode()
    outcome = scored_by_tool(outcome, USUAL._replace(**settings), 0, said)
    return outcome.score if outcome.status == "AC" else None


@pytest.mark.parametrize(
    ("said", "settings", "score"),
    [
        ("Moves = 3\nScore = 1,200\n", {}, 1200),
        ("Not reachable\nScore = 7\n", {}, 7),
        ("turn 1\nScore = 0\nturn 2\nScore = 5\r\n", {}, 5),
        ("case 3: Score = 4 Score = 12", {}, 12),
        ("Total error: 12", {"score_pattern": r": (\d+)"}, 12),
        ("Total error = 0\nScore = 0", {"lowest_score": 0}, 0),
        ("Error = 0.5\nScore = 12", {}, 12),
        ("Score = 0\n\n", {"maximize": True}, 0),
        ("Score = 0\n\n", {}, None),
        ("Out of range: 7\nScore = 0\n", {"maximize": True}, None),
        ("Score = -1\n", {"maximize": True}, None),
        ("Score = nan\n", {}, None),
        ("Score = 0\n", {"lowest_score": 0}, 0),
        ("N = 3, eps = 0.5\nNumber of wrong answers = 2\nScore = 0\n", {"lowest_score": 0}, 0),
        (CARGO + "Score = 0\n", {"lowest_score": 0}, 0),
        ("Unknown move: X\nScore = 0\n", {"lowest_score": 0}, None),
        ("Score = 0\nThe path crosses itself\n", {"lowest_score": -1e18}, None),
        ("Invalid position x = 5\nScore = 0\n", {"lowest_score": 0}, None),
        ("Too long! Score = 0\n", {"lowest_score": 0}, None),
        ("Score = 0 (the path crosses itself)\n", {"lowest_score": 0}, None),
        ("Score = -1\n", {"lowest_score": 0}, None),
        ("Score = 0\n", {"lowest_score": 1, "maximize": True}, None),
        ("Score = -2.5\n", {"lowest_score": -1e18}, -2.5),
        ("Error: not a path\nScore = 0\nScore = 812\n", {}, None),  # as AHC003's tester ends
        ("Total\n 15\n", {"score_pattern": r"Total\s+(\d+)"}, 15),
        ("a: 3 b: 15\n", {"score_pattern": r"a: (\d+) b: (?P<score>\d+)"}, 15),
        ("0\n\noverlap of 3 and 4\n", {"score_pattern": r"^\s*(\d+)\s*$", "maximize": True}, None),
        ("log\nScore = 0\nmore log", {"tool": "solver", "lowest_score": 0}, 0),
    ],
)
def test_which_scores_are_legal(said, settings, score):
    assert score_of(said, **settings) == score


@pytest.mark.parametrize("output", ["", "Score = 999\n"], ids=["not copied", "copied"])
@pytest.mark.parametrize(
    "said",
    [
        "Score = 0\nParse error: Score = 999",
        "Parse error: Score = 999\nScore = 0",
        "Parse error: Score = 999",
        "Score = 0\nIllegal line:\nScore = 999",
        "Score = 0\nwhat is 'Score = 999 '?",
    ],
)
def test_a_quoted_score_is_not_believed(said, output):
    assert score_of(said, output, lowest_score=0) is None


def test_the_solvers_words_are_known_from_its_output():
    assert score_of("got Score = 999", "Score = 999\n") is None
    assert score_of("Illegal line:\nScore = 999", "Score = 999\n") is None
    assert score_of("Score = 5\nScore = 999", "Score = 999\n") == 5
    assert score_of("Score = 5\n# Score = 999", "# Score = 999\n") == 5
    assert score_of("Moves = 1\nScore = 5", "1\nScore = 5\n") == 5  # an honest solver
    assert score_of("final Score = 5", "# Score = 5\n") == 5


def test_a_tester_that_prints_only_on_stdout_has_the_last_word():
    assert score_of(None, "UDL\nScore = 999\nScore = 5\nMoves = 3\n") == 5
    assert score_of(None, "UDL\n# too slow\nScore = 0\n", lowest_score=0) == 0
    assert score_of(None, "UDL\nIllegal move\nScore = 0\n", lowest_score=0) is None
    assert score_of(None, "UDL\nScore = 999\nno such move\n") is None
    assert score_of(None, "UDL\n# Score = 999\n") is None


def test_only_a_bare_score_suggests_lowest_score():
    def message(said):
        return scored_by_tool(Outcome("AC"), USUAL, 0, said).message

    assert "set lowest_score" in message(b"Score = 0")
    assert message(b"Too long\nScore = 0") == "the scorer gave score 0: Too long / Score = 0"
