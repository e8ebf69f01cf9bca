"""A saved copy of a contest's animated web visualizer: its page, and the files that it names."""

import json
import re
from pathlib import Path
from urllib.parse import unquote

from ahc022.solver.errors import UserError
from ahc022.tester.core.picture import Scene
from ahc022.tester.core.text import decode, read_text
from ahc022.visualizer.pages import fragment

# fmt: off
MEDIA_TYPES = {
    ".js": "text/javascript", ".mjs": "text/javascript", ".css": "text/css",
    ".wasm": "application/wasm", ".png": "image/png", ".jpg": "image/jpeg", ".gif": "image/gif",
    ".svg": "image/svg+xml", ".woff": "font/woff", ".woff2": "font/woff2", ".ttf": "font/ttf",
}
# fmt: on
QUOTED = re.compile(r"""(?<=["'`(])[^"'`()\n<>]{1,300}?(?=[?#"'`)])""")
REMOTE = re.compile(r"""(?<=["'])(?:https?:)?//[^"'\s]*/([^"'\s/?]+)(?:\?[^"'\s]*)?(?=["'])""")
ROOTED = re.compile(r"""(?<=["'])/([^/"'\s][^"'\s]*)(?=["'])""")  # as Vite names its files
SCRIPT = re.compile(r"""(?:<script[^>]*\bsrc\s*=|\bfrom)\s*["']([^"']+\.m?js[^"'/]*)["']""")
FIELD = re.compile(r"""\bid\s*=\s*["']?output\b|["'`<]textarea\b""")
DOCTYPE = re.compile(r"(?i)\s*(<!doctype[^>]*>)?")


class WebVisualizer:
    """A saved page. It may lie among the user's own files, so only those that it names are served.

    files: those files, by their paths from the page's folder. missing: scripts that were not saved.
    """

    def __init__(self, path: Path) -> None:
        if path.is_dir():
            if len(pages := list(path.glob("*.html"))) != 1:
                raise UserError(f"{path} holds {len(pages)} .html files: say which one")
            (path,) = pages
        self.folder = path.parent.resolve()
        self.files: dict[str, Path] = {}
        self._page = read_text(path)
        for address in (REMOTE, ROOTED):
            self._page = address.sub(self._saved_instead, self._page)
        self._follow(self._page, self.folder)
        code = [read_text(file) for file in self.files.values() if file.suffix == ".js"]
        if not any(map(FIELD.search, [self._page, *code])):
            raise UserError(
                f"{path} has no field for an output. Save the contest's web visualizer, "
                "which takes a pasted input and output, and not the vis.html of its tools"
            )
        scripts = SCRIPT.findall(self._page)
        self.missing = [name for name in scripts if not self._file(name, self.folder)]

    def page(self, scene: Scene, folder: str) -> str:
        """The page with the scene's first game filled in. `folder` is the address of its files."""
        texts = {"input": scene.input, "output": scene.games[0].output}
        case = {"seed": str(scene.seed)} | {name: decode(text) for name, text in texts.items()}
        filler = fragment("web/fill", case=json.dumps(case), folder=folder)
        return DOCTYPE.sub(lambda doctype: doctype[0] + filler, self._page, 1)

    def _saved_instead(self, address: re.Match[str]) -> str:
        return f"./{address[1]}" if self._file(address[1], self.folder) else address[0]

    def _follow(self, text: str, folder: Path) -> None:
        for name in set(QUOTED.findall(text)):
            # wasm-bindgen's older scripts make the name of their module from their own.
            for path in (self._file(n, folder) for n in (name, name.replace(".js", "_bg.wasm"))):
                if not path or (key := path.relative_to(self.folder).as_posix()) in self.files:
                    continue
                self.files[key] = path
                if media_type(path.name).startswith("text/"):
                    self._follow(read_text(path), path.parent)

    def _file(self, name: str, folder: Path) -> Path | None:
        name = unquote(name.partition("?")[0])
        if not (media_type(name) and name.isprintable() and len(name.encode()) < 256):
            return None
        path = (self.folder / name[1:] if name[0] == "/" else folder / name).resolve()
        inside = path.is_relative_to(self.folder) and media_type(path.name) and path.is_file()
        return path if inside else None


def media_type(name: str) -> str:
    """Chrome saves a script as NAME.js.download, in the user's language."""
    saved_script = re.search(r"\.js\.(download|ダウンロード)$", name)
    return MEDIA_TYPES.get(".js" if saved_script else Path(name).suffix.lower(), "")
