"""A clean room: an empty folder and environment, in which one file is built as on the judge."""

import os
import re
import shutil
import subprocess
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.tester.core.command import in_shell
from ahc022.tester.core.game import Limits, Program
from ahc022.tester.core.online_judge import Toolchain
from ahc022.tester.process.supervisor import supervise

# Variables that only tell this machine's tools where they are, or how to reach a registry.
TO_RUN = ("PATH", "LD_LIBRARY_PATH", "DOTNET_ROOT", "JAVA_HOME")
TO_BUILD = re.compile(
    r"HOME|TMPDIR|XDG_CACHE_HOME|(CARGO|RUSTUP)_HOME|CARGO_(HTTP|NET|REGISTR)\w*|SSL_CERT_\w+"
    r"|(?i:\w+_proxy)|GO(ROOT|PATH|CACHE)|DOTNET_\w+|NUGET_\w+|SDKROOT|DEVELOPER_DIR"
)
NOWHERE = "/not-on-the-judge"
PREPARE_LIMITS = Limits(seconds=120)
ERROR_LINES = 30


class Room:
    """A clean folder that holds the file. After `build`, `command` plays it with `env`.

    own_folders: places on this machine. Where the text names one, the room's copy finds nothing.
    gaps: sentences on what could not be checked. hints: on why the file may fail or differ.
    """

    def __init__(
        self, folder: Path, local: Toolchain, text: str, own_folders: Collection[Path]
    ) -> None:
        self.folder, self.local, language = folder, local, local.language
        for own in (own for own in own_folders if own.name):
            text = re.sub(rf"(?<![\w./]){re.escape(str(own))}(?=[/\"'])", NOWHERE, text)
        for name, content in {**language.files, language.file: text}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(content, "utf-8")
        self.env = {name: os.environ[name] for name in TO_RUN if name in os.environ}
        self.env["HOME"] = str(folder)
        self.command = local.line(language.run, language.file)
        unchecked = " ".join([*local.gaps, "The check cannot find faults that this causes."])
        self.gaps, self.hints = [unchecked] if local.gaps else [], list[str]()

    def build(self) -> None:
        language = self.local.language
        if language.build:
            self.ask(in_shell(self.local.line(language.build, language.file)))
        if language.prepare:
            words = in_shell(self.local.line(language.prepare, language.file))
            supervise(Program(words, str(self.folder), self.env), Path(os.devnull), PREPARE_LIMITS)

    def ask(self, words: Sequence[str], env: Mapping[str, str] = {}) -> str:
        """Run a compiler, and give what it prints."""
        if not shutil.which(words[0]):
            raise UserError(f"the check needs {words[0]}. Install that, or add --no-check")
        kept = {k: v for k, v in os.environ.items() if k in TO_RUN or TO_BUILD.fullmatch(k)}
        done = subprocess.run(
            words,
            cwd=self.folder,
            env={**kept, **env},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode:
            lines = (done.stderr.strip() or done.stdout).splitlines()
            first = next((k for k, line in enumerate(lines) if "error" in line), 0)
            said = "\n".join([*lines[max(first - 2, 0) :][:ERROR_LINES], *self.hints, *self.gaps])
            raise UserError(f"the file does not build alone, with the judge's options:\n{said}")
        return done.stdout
