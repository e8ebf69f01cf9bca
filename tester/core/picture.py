"""How a problem draws its games, for `vis`, `report` and `serve`."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ahc022.solver.errors import UserError
from ahc022.tester.core.game import NO_TRACE, Trace


class Played(NamedTuple):
    """One solver's output on a case.

    failure: why the game failed, which its output alone may not show, as with a TLE.
    score: None for a file that nothing has judged.
    picture: SVG or HTML, once it is drawn. remark: what drawing it had to say.
    """

    name: str
    output: bytes
    stderr: bytes = b""
    failure: str = ""
    score: float | None = None
    picture: str = ""
    remark: str = ""
    trace: Trace = NO_TRACE


class Scene(NamedTuple):
    """One or two games on the same input.

    about: the case's features, in words. home: the folder of the settings file.
    """

    title: str
    seed: int
    input: bytes
    games: Sequence[Played]
    about: str = ""
    home: Path = Path()


class Drawing(NamedTuple):
    """The games with their pictures, which are shown side by side, or else one page for all."""

    games: Sequence[Played]
    page: str = ""


class Painter:
    """Draws games. Subclass it, write `picture`, and return one from `Problem.painter`."""

    def picture(self, input: bytes, output: bytes) -> str:
        """One game, as the text of an SVG or HTML file."""
        return ""

    def draw(self, scene: Scene) -> Drawing:
        return Drawing([self._painted(scene, game) for game in scene.games])

    def save_still(self, scene: Scene, file: BinaryIO) -> Drawing:
        """Write a PNG file."""
        raise UserError("this contest's pictures are web pages: give -o a name that ends in .html")

    def recognises(self, input: bytes) -> bool:
        """Whether this is surely an input of its problem, whichever tool scored the game."""
        return False

    def _painted(self, scene: Scene, game: Played) -> Played:
        try:
            return game._replace(picture=self.picture(scene.input, game.output))
        except Exception as error:  # the user's code, given an output that may be illegal
            return game._replace(remark=f"No picture: {error!r}")
