import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ahc022.solver.errors import UserError
from ahc022.tester.core import text

QUICK = settings(derandomize=True, max_examples=100, deadline=None, database=None)
LINES = st.lists(st.sampled_from(["1 2", "", "# 難しいケース", 'name = "焼きなまし"', "表\t5"]))


@QUICK
@given(LINES, st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp932"]), st.booleans())
def test_a_file_reads_the_same_however_it_was_saved(lines, encoding, windows):
    clean = "".join(f"{line}\n" for line in ["0", *lines])
    saved = clean.replace("\n", "\r\n") if windows else clean
    assert text.decode(saved.encode(encoding)) == clean


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_input_keeps_all_but_its_mark_and_line_ends(encoding):
    assert text.as_judge_gives(" 1  2 \r\n\r\n#\t.".encode(encoding)) == b" 1  2 \n\n#\t."


def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAX_FILE_BYTES", 3)
    (tmp_path / "a").write_text("123")
    (tmp_path / "b").write_text("1234")
    assert text.read_text(tmp_path / "a") == "123"
    with pytest.raises(UserError, match="larger than the limit"):
        text.read_text(tmp_path / "b")
