"""What the server answers, and what it refuses."""

import re
import signal
import socket
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import psutil
import pytest

from ahc022.visualizer.dashboard.token import user_token
from ahc022.visualizer.dashboard.views import VIEWS

SECRET = "not to be served"


def ask(address, path, method="GET", **headers):
    """`path` is put after the address."""
    connection = HTTPConnection(urlsplit(address).netloc)
    connection.request(method, urlsplit(address).path.rstrip("/") + path, headers=headers)
    with connection.getresponse() as answer:
        return answer.status, answer.read().decode(errors="replace"), answer.headers


def frames_of(address):
    """The address under which the pages of cases are served."""
    return urljoin(address, "/" + re.search(r'frame-key="(\w+)', ask(address, "/")[1])[1])


def contents(folder):
    return {p: (p.is_file() and p.read_bytes(), p.stat().st_mtime_ns) for p in folder.rglob("*")}


@pytest.fixture(scope="module")
def served(tmp_path_factory, toy_in, serve, web_visualizer, add_old_study):
    """The visualizer is saved among the user's own files."""
    toy = toy_in(tmp_path_factory.mktemp("toy"))
    toy.run("a", [5, 6, None], {"main.cpp": b"same\nold <b>\n", "gone.h": b"x\n"})
    toy.run("b", {1: 4, 3: 9}, {"main.cpp": b"same\nnew <b>\n"})
    add_old_study(toy.store.root)
    page = web_visualizer(toy.folder)
    page.write_text(page.read_text() + '<a href="ahc022.toml">, <a href="link.js"></a>')
    (toy.folder / "solver.js").write_text(SECRET)
    (outside := tmp_path_factory.mktemp("outside") / "other.js").write_text(SECRET)
    (toy.folder / "link.js").symlink_to(outside)
    return toy, serve(toy.folder, "--visualizer", page), f"case={toy.case(1).key:x}"


def test_every_view_only_reads(served):
    toy, address, case = served
    before = contents(toy.folder)
    for view in VIEWS:
        for measure in ("total", "relative", "rank", "log"):
            assert ask(address, f"/?view={view}&measure={measure}")[0] == 200
    assert "11 1 / 4" in ask(frames_of(address), f"/case?{case}&of=b&with=a")[1]
    only_a = ask(frames_of(address), f"/case?case={toy.case(0).key:x}&of=a&with=b")[1]
    assert "10 0 / 5" in only_a and "Run b has not played this case" in only_a
    assert ask(address, f"/input?{case}&of=a")[1] == "11 1\n"
    assert ask(address, f"/output?{case}&of=a")[1] == "6\n"
    assert contents(toy.folder) == before
    assert {ask(address, "/", method)[0] for method in ("POST", "PUT", "DELETE")} == {405}


def test_nothing_is_answered_without_the_token(served):
    _, address, case = served
    token, frames = urlsplit(address).path.strip("/"), frames_of(address)
    own = ["/", "/stamp", "/plotly.js", f"/input?{case}&of=a", f"/output?{case}&of=a"]
    framed = [f"/case?{case}&of=a", f"/visualizer?{case}&of=a", "/saved/pkg.js"]
    assert {ask(address, path)[0] for path in own} == {ask(frames, p)[0] for p in framed} == {200}
    for start in ("/", f"/{token[:-1]}", f"/{token}0", "/%E3%81%82"):
        for path in own + framed:
            status, page, _ = ask(urljoin(address, start), path)
            assert status == 403 and "<code>ahc022 serve</code> printed" in page
    # A contest's scripts can read the address of their frame, so it opens nothing else.
    assert {ask(frames, path)[0] for path in own} == {404}
    assert not any(token in ask(frames, path)[1] for path in framed)


def test_the_token_lasts_and_only_its_user_can_read_it(toy, serve, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(state := tmp_path_factory.mktemp("home")))
    before = contents(toy.folder)
    first, again = (urlsplit(serve(toy.folder)).path.strip("/") for _ in range(2))
    [stored] = state.rglob("token")
    assert first == again == stored.read_text() and stored.stat().st_mode & 0o777 == 0o600
    assert contents(toy.folder) == before
    subprocess.run(["git", "init", "-q"], cwd=state, check=True)
    assert subprocess.check_output(["git", "status", "--short"], cwd=state) == b""

    stored.chmod(0o644)
    assert user_token() != first and stored.stat().st_mode & 0o777 == 0o600
    stored.write_text("")
    assert len(user_token()) == 32
    monkeypatch.setenv("XDG_STATE_HOME", str(stored))  # No folder can be made there.
    assert user_token() != user_token()


def test_the_source_diff(served):
    page = ask(served[1], "/?view=source&run=b&beside=a")[1]
    assert re.findall(r'<tr class="(\w+)"><td>(\d*)</td><td>(\d*)</td><td><pre>([^<]*)', page) == [
        ("removed", "1", "", "x"),
        ("same", "1", "1", "same"),
        ("removed", "2", "", "old &lt;b&gt;"),
        ("added", "", "2", "new &lt;b&gt;"),
    ]


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:1", 200), ("other.example", 400), ("localhost.other.example", 400), ("", 400)],
)
def test_only_this_machines_names_are_answered(served, host, status):
    for path in ("/", "/stamp", f"/output?{served[2]}&of=a"):
        assert ask(served[1], path, Host=host)[0] == status


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/?view=<b>", "There is no view &#x27;&lt;b&gt;"),
        ("/input?of=a&case=0", "has not played this case"),
        ("/input?of=../results/a", "There is no run"),
        ("/ahc022.toml", "Not Found"),
        ("/results/a/run.json", "Not Found"),
    ],
)
def test_what_is_not_there_is_named(served, path, words):
    status, page, _ = ask(served[1], path)
    assert status == 404 and words in page


def test_of_the_visualizers_folder_only_its_own_files_are_served(served):
    _, address, case = served
    _, page, headers = ask(frames_of(address), f"/visualizer?{case}&of=a")
    assert "Access-Control-Allow-Origin" not in headers
    for framed in (headers, ask(frames_of(address), f"/case?{case}&of=a")[2]):
        assert framed["Content-Security-Policy"].startswith("sandbox allow-scripts")
    base = re.search('<base href="([^"]+)', page)[1]
    for name in ("pkg.js", "pkg_bg.wasm", "helper.js"):
        assert ask(base, "/" + name)[0] == 200
        assert ask(urljoin(address, "/"), f"/guess/saved/{name}")[0] == 403
    for name in ("solver.js", "link.js", "ahc022.toml", "results/a/run.json", "../x/solver.js"):
        assert ask(base, "/" + name)[0] == 404


def test_it_listens_on_loopback_survives_damage_and_stops_quietly(toy):
    words = [sys.executable, "-P", "-m", "ahc022", "serve", "--port", "0"]
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline())[0]
            sockets = psutil.Process(server.pid).net_connections()
            assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
            assert "No runs yet" in ask(address, "/")[1]
            assert not Path("results").exists()
            toy.run("whole", [1])
            toy.run("broken", [1])
            Path("results/broken/run.json").write_text("{")
            with toy.start("empty", [0]):
                assert {ask(address, f"/?view={view}")[0] for view in VIEWS} == {200}
                assert "no finished case" in ask(address, "/?view=run&run=empty")[1]
            assert all(words in ask(address, "/")[1] for words in ("Run broken:", ">whole<"))
            Path("ahc022.toml").write_text(Path("ahc022.toml").read_text().replace("total", "rank"))
            assert "Measure: rank" in ask(address, "/")[1]
        finally:
            server.send_signal(signal.SIGINT)
        assert (server.communicate(timeout=100)[1], server.returncode) == ("", 130)


def test_bad_options_are_named(ahc022, toy):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is in use" in ahc022("serve", "--port", taken.getsockname()[1], status=2)
    Path("vis.html").write_text("<svg></svg>")
    assert "no field for an output" in ahc022("serve", "--visualizer", "vis.html", status=2)
    assert "gone.html" in ahc022("serve", "--visualizer", "gone.html", status=2)
    assert not Path("results").exists()
