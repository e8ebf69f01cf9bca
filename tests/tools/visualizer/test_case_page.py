import json
import re
from html import unescape
from pathlib import Path

import pytest

HOSTILE = "</pre></iframe><img src=x onerror=alert(1)>"


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def pictures(page="page.html"):
    return [unescape(found) for found in re.findall(r'srcdoc="([^"]*)"', Path(page).read_text())]


def set_vis(command):
    with Path("ahc022.toml").open("a") as file:
        file.write(f"vis = {json.dumps(command)}\n")


def test_two_stored_games_side_by_side(ahc022, toy, visit, tmp_path):
    long = "7" + " " * 500_000 + "end"
    toy.run("old", [5, 6], more=lambda seed: {"stderr": HOSTILE.encode()})
    toy.run("new", {1: 7}, more=lambda seed: {"output": long.encode()})
    Path("vis.html").write_text("the user's own")
    before = files(tmp_path)
    assert "new: Score = 7\nold: Score = 6" in ahc022(
        "vis", "--run", "new", "old", "-o", "page.html"
    )
    assert files(tmp_path) == before | {tmp_path / "page.html": Path("page.html").read_bytes()}

    page = visit("page.html", permissions=["clipboard-read"])
    drawn = [page.frame_locator("iframe").nth(k).locator("text") for k in (0, 1)]
    assert [each.text_content().split() for each in drawn] == [
        ["11", "1", "/", "7", "end"],
        ["11", "1", "/", "6"],
    ]
    assert drawn[0].evaluate("() => origin") == "null"
    assert page.locator("[data-part=score]").all_inner_texts() == ["7", "6"]
    assert page.locator("pre:visible").inner_text() == HOSTILE
    for button, text in (("Copy input", "11 1\n"), ("Copy output", long)):
        page.get_by_role("button", name=button).first.click()
        assert page.evaluate("navigator.clipboard.readText()") == text


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cd tools && echo '<svg>a</svg>' >out.svg", "<svg>a</svg>"),
        ("sed s/X/{SEED04}/ tools/template.html >tools/vis.html", "<p>0003</p>"),
        ("printf abc >vis.png", "data:image/png;base64,YWJj"),
    ],
)
def test_any_picture_that_the_tool_writes_is_taken(ahc022, toy, tmp_path, command, expected):
    Path("tools").mkdir()
    for name in ("template.html", "vis.html", "out.svg"):
        Path("tools", name).write_text("<p>X</p>")
    set_vis(command)
    Path("0003.txt").write_text("1 1\n")
    Path("out.txt").write_text("42\n")
    before = files(tmp_path / "tools")
    assert "out.txt: Score = 42" in ahc022("vis", "0003.txt", "out.txt", "-o", "page.html")
    assert expected in pictures()[0]
    assert files(tmp_path / "tools") == before


@pytest.mark.parametrize(
    ("command", "said"), [("echo broken; exit 3", "broken"), ("./gone {in}", "cannot run ./gone")]
)
def test_a_tool_that_draws_nothing_is_quoted(ahc022, toy, command, said):
    Path("vis.html").write_text("<p>an earlier case</p>")
    set_vis(command)
    toy.run("a", [None])
    assert said in ahc022("vis", "-o", "page.html")
    assert not pictures()
    assert all(words in Path("page.html").read_text() for words in (said, "WA: no good"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_give_the_same_page(ahc022, toy, encoding):
    for page, options in (
        ("clean.html", {}),
        ("page.html", {"encoding": encoding, "newline": "\r\n"}),
    ):
        Path("in.txt").write_text("1 1\n", **options)
        Path("out.txt").write_text("42\n", **options)
        assert "Score = 42" in ahc022("vis", "in.txt", "out.txt", "-o", page)
    assert Path("page.html").read_bytes() == Path("clean.html").read_bytes()


def test_a_vis_that_prints_no_score_fails_no_game(ahc022):
    Path("ahc022.toml").write_text('[problem]\nobjective = "max"\ntester = "true"\n')
    set_vis("cp {out} out.svg")
    Path("both").write_text("<svg></svg>")
    assert "both: no score\n" in ahc022("vis", "both", "both")


def test_a_stored_run_never_names_the_command(ahc022, toy, tmp_path):
    toy.run("a", [5])
    Path("vis.sh").write_text(f"touch {tmp_path}/started")
    Path("ahc022.toml").unlink()
    assert "a: Score = 5" in ahc022("vis")
    ahc022("report")
    assert not Path("started").exists()
    assert "Give the command that draws a case" in Path("vis.html").read_text()


def test_an_interactive_kit_is_drawn_by_the_vis_beside_its_tester(ahc022, copy_example, tmp_path):
    copy_example("sonar", tmp_path)
    Path("ahc022.toml").write_text(
        'command = "python3 main.py"\ntime_limit = 60\n[problem]\nobjective = "min"\n'
        'inputs = "tools/in"\ntester = "tools/target/release/tester"\n'
    )
    (played,) = json.loads(ahc022("run", "--seeds", 1, "--json").splitlines()[0])["cases"]
    assert f"Score = {played['score']}" in ahc022("vis", "-o", "page.html")
    assert "<circle" in pictures()[0]


def test_a_problem_in_python_may_draw(ahc022):
    Path("ahc022.toml").write_text('[problem]\npython = "mine.py"\n')
    Path("mine.py").write_text(
        "from ahc022.tester.core.picture import Painter\n"
        "from ahc022.tester.core.problem import Problem\n"
        "class Doubler(Painter):\n"
        "    def picture(self, input, output): return f'<b>{2 * int(output)}</b>'\n"
        "class Mine(Problem):\n"
        "    painter = Doubler()\n"
        "PROBLEM = Mine('mine')\n"
    )
    for name, text in (("in", "1"), ("good", "21"), ("bad", "x")):
        Path(name).write_text(text)
    assert "No picture: ValueError" in ahc022("vis", "in", "good", "bad", "-o", "page.html")
    assert [picture[-9:] for picture in pictures()] == ["<b>42</b>"]
    assert "ends in .html" in ahc022("vis", "in", "good", "-o", "x.png", status=2)
