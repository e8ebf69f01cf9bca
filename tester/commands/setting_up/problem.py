"""Filling in [problem] from a kit, where the options and pahcer's settings have left it open."""

import os
from pathlib import Path

from ahc022.solver.errors import UserError
from ahc022.tester.batch.cargo import prebuilt
from ahc022.tester.batch.selection import numbered_files
from ahc022.tester.commands.setting_up import features, programs
from ahc022.tester.commands.setting_up.draft import Draft
from ahc022.tester.core.text import as_judge_gives, read_bytes
from ahc022.tester.problems.external.generator import GeneratorProgram
from ahc022.tester.problems.external.kit import Kit
from ahc022.tester.settings import Settings

JUDGES = ("tester", "scorer", "self_scored")


def complete(draft: Draft, kit: Kit | None, built: dict[str, Path]) -> None:
    """`built` holds the kit's programs."""
    keys = draft.problem
    keys.setdefault("name", Path.cwd().name)
    if "inputs" not in keys and (folder := (kit and kit.inputs) or Kit(Path()).inputs):
        keys["inputs"] = os.path.relpath(folder)
    generator = _generator(draft, built)
    texts = _examples(draft, generator)
    if "vis" in built:
        keys["vis"] = programs.command_of(built["vis"]) + " {in} {out}"
    if not any(key in keys for key in JUDGES):
        _choose_judge(draft, kit, built, texts[0])
    if kit and "vis" in keys and keys.get("scorer") == keys["vis"] and "score_pattern" not in keys:
        keys["score_pattern"] = programs.score_pattern(kit, built["vis"], texts[0])
    keys["features"], named = features.proposed(texts, kit.library() if kit else "", generator)
    if not named:
        draft.notes.append("Give the features named x1, x2 and so on their names in the problem.")


def _generator(draft: Draft, built: dict[str, Path]) -> GeneratorProgram | None:
    if "gen" not in built:
        return None
    command, inputs = programs.command_of(built["gen"]), draft.problem.get("inputs")
    words = prebuilt(Settings().words("generator", command), Path.cwd())
    generator = GeneratorProgram(words, Path.cwd(), Path(inputs).resolve() if inputs else None)
    try:
        generator.texts([0])
    except UserError as error:
        draft.notes.append(f"{command} is left out, as {error}.")
        return None
    draft.problem["generator"] = command
    return generator


def _examples(draft: Draft, generator: GeneratorProgram | None) -> list[bytes]:
    folder = Path(draft.problem.get("inputs", ""))
    if "inputs" in draft.problem and any(folder.glob("[!.]*")):
        paths = [path for _, path in sorted(numbered_files(folder, by_number=False).items())]
        return [as_judge_gives(read_bytes(path)) for path in paths[:100]]
    if generator:
        return generator.texts(range(features.SAMPLE))
    raise UserError(" ".join([*draft.notes, "Where are the contest's inputs? Add --in DIR"]))


def _choose_judge(draft: Draft, kit: Kit | None, built: dict[str, Path], example: bytes) -> None:
    keys = draft.problem
    if "tester" in built and (tester := programs.tester_command(built["tester"], example)):
        keys["tester"] = tester
        return
    if kit and kit.has("tester"):
        draft.notes.append("The kit's tester starts no given solver, so it is not the contest's.")
    if "vis" in keys:
        keys["scorer"] = keys["vis"]
    else:
        keys["self_scored"] = True
        draft.notes.append(
            "There is no scorer or tester here, so the solver has to print `Score = N` on stderr. "
            "If the contest has one, add --scorer or --tester."
        )
