import subprocess
import sys

from ahc022.cli import main
from ahc022.tester.problems.ahc022.generator import generate
from ahc022.tester.problems.ahc022.inputs import format_input
from ahc022.tester.problems.ahc022.protocol import replay

CASE = generate(3)


def test_gen_numbers_files_by_line(tmp_path):
    (tmp_path / "seeds.txt").write_text("9\n\n3 10 0 7\n")
    assert main(["gen", str(tmp_path / "seeds.txt"), "--dir", str(tmp_path / "in")]) == 0
    written = {path.name: path.read_text() for path in (tmp_path / "in").iterdir()}
    expected = format_input(generate(9)), format_input(generate(3, 10, 0, 7))
    assert written == dict(zip(["0000.txt", "0001.txt"], expected, strict=True))


def test_judge_echoes_and_ends_with_the_five_lines(desk):
    done = desk.call("judge", *desk.solver(), input=format_input(CASE))
    score, wrong, placement, measurement, count = replay(
        CASE, done.stdout.encode()
    ).referee.result()
    assert "# wormhole 0\n0 0 0\n" in done.stdout
    assert done.stderr.splitlines() == [
        "[DATA] step = 10",
        "[DATA] mode = good",
        f"Score = {score}",
        f"Number of wrong answers = {wrong}",
        f"Placement cost = {placement}",
        f"Measurement cost = {measurement}",
        f"Measurement count = {count}",
    ]


def test_judge_refuses_illegal_output_with_minus_one_and_exits_0(desk):
    done = desk.call("judge", "sh", "-c", "echo; echo '# c'; echo 1 2", input=format_input(CASE))
    assert (done.returncode, done.stdout) == (0, "# c\n1 2\n")
    assert done.stderr == "Illegal output: line 2: a row must have 35 temperatures, got 2: '1 2'\n"


def test_judge_names_bad_input_and_a_missing_solver(desk):
    done = desk.call("judge", "true", input="10 60")
    assert (done.returncode, done.stderr) == (2, "ahc022: stdin, line 1: the file ends before S\n")
    done = desk.call("judge", "./nothing", input=format_input(CASE))
    assert (done.returncode, done.stderr[:28]) == (2, "ahc022: cannot run ./nothing")


def test_judge_imports_nothing_heavy():
    code = "import sys, ahc022.cli.judge; print({'numpy', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-P", "-c", code], text=True) == "set()\n"
