"""Drawing games with a contest's own tool, which writes a file such as vis.html."""

import base64
import os
import re
from collections.abc import Sequence
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.tester.core.command import seed_marks
from ahc022.tester.core.game import Outcome
from ahc022.tester.core.picture import Painter, Played, Scene
from ahc022.tester.core.solver import Project
from ahc022.tester.core.text import decode
from ahc022.tester.problems.external.scoring import Scoring, scored_by_tool
from ahc022.tester.project.cargo import without_cargo
from ahc022.tester.project.sandbox import PICTURES, run_tool, scratch_folder, tool_in_copy

MAX_PICTURE_BYTES = 32 * 2**20
TESTER = re.compile(r"(?<![\w.-])tester(?![\w/-])")


def vis_beside(tester: Sequence[str]) -> tuple[str, ...]:
    """The command of an interactive kit's `vis`, guessed from the command of its `tester`."""
    if not any(map(TESTER.search, tester)):
        return ()
    words = [TESTER.sub("vis", word).replace(" {in}", "") for word in tester if word != "{in}"]
    return (*words, "{in}", "{out}")


class ToolPainter(Painter):
    """Runs `command` in a private copy of the project, once for each game.

    A game that has no score yet gets the one that `scorer` prints, or else `command`, if it does.
    """

    def __init__(self, command: Sequence[str], scorer: Sequence[str], scoring: Scoring) -> None:
        self.command, self.scorer, self.scoring = command, scorer, scoring

    def _painted(self, scene: Scene, game: Played) -> Played:
        try:
            return self._drawn(scene, game)
        except UserError as error:  # the game is still worth showing
            return game._replace(remark=f"No picture, because the tool failed: {error}")

    def _drawn(self, scene: Scene, game: Played) -> Played:
        code, said, picture = _run(self.command, scene, game.output)
        if not picture:
            last = " / ".join(decode(said[-600:]).strip().splitlines()[-3:])
            reason = f"No picture. The tool wrote none, and said: {last or 'nothing'}"
            game = game._replace(remark=reason)
        gives_score = self.scorer or re.search(self.scoring.score_pattern, decode(said), re.M)
        if game.score is None and gives_score:
            if self.scorer and self.scorer != self.command:
                code, said, _ = _run(self.scorer, scene, game.output)
            outcome = scored_by_tool(Outcome("AC"), self.scoring, code, said)
            game = game._replace(score=outcome.score, failure=outcome.message)
        return game._replace(picture=picture)


def _run(command: Sequence[str], scene: Scene, output: bytes) -> tuple[int, bytes, str]:
    """Run the tool on a game. Returns its exit code, what it printed, and its picture."""
    project, command = Project(scene.home, scene.home), without_cargo(command, scene.home)
    with scratch_folder() as scratch:
        root, given, written = scratch / "copy", scratch / "in.txt", scratch / "out.txt"
        program = tool_in_copy(command, project, root)
        given.write_bytes(scene.input)
        written.write_bytes(output)
        marks = {"in": str(given), "out": str(written)} | seed_marks(scene.seed)
        before = _pictures(scratch)
        with (scratch / "said").open("wb") as log:
            code = run_tool(program, marks, written, stdout=log, stderr=log).returncode
        said = (scratch / "said").read_bytes().replace(os.fsencode(root), b"")
        new = [path for path, _ in _pictures(scratch) - before]
        if not new:
            return code, said, ""
        path = min(new, key=lambda path: (PICTURES.index(path.suffix), path))
        return code, said, _markup(path)


def _pictures(folder: Path) -> set[tuple[Path, int]]:
    """The picture files below a folder, each with its time. Links are not followed."""
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return {(path, path.lstat().st_mtime_ns) for path in paths if path.suffix in PICTURES}


def _markup(path: Path) -> str:
    if path.stat().st_size > MAX_PICTURE_BYTES:
        return f"<p>The picture is over the limit of {MAX_PICTURE_BYTES >> 20} MiB.</p>"
    if path.suffix == ".png":
        return f'<img src="data:image/png;base64,{base64.b64encode(path.read_bytes()).decode()}">'
    return decode(path.read_bytes())
