"""The ranges and options of a study's last call, so that its name alone resumes it."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ahc022.solver.table import Table
from ahc022.tester.core.files import read_json, write_whole
from ahc022.tester.core.params_file import format_table
from ahc022.tester.store.folder import check_name
from ahc022.tester.tuning import storage
from ahc022.tester.tuning.plan import StudyOptions
from ahc022.tester.tuning.space import gather

# A call that names any option of a group takes none of that group from the last call.
GROUPS = (
    ("ranges",),
    ("games", "trials", "minutes"),
    ("seeds", "inputs", "only", "fix"),
    ("command", "ours", "warm"),
    *((name,) for name in ("by", "depends", "cases", "replay", "measure")),
)


def remember(folder: Path, ranges: Mapping[str, Any], options: StudyOptions, start: Table) -> None:
    """The starting values are kept too, as `-o` may replace the file that they came from."""
    given: dict[str, Any] = {**options, "ranges": gather((), ranges)}
    kept = {name: given[name] for group in GROUPS for name in group if _is_given(given, name)}
    if "inputs" in kept:
        kept["inputs"] = Path(kept["inputs"]).absolute()
    if isinstance(seeds := kept.get("seeds"), str) and os.path.isfile(seeds):
        kept["seeds"] = Path(seeds).absolute()
    if "command" in kept and "folder" in given:
        kept["folder"] = given["folder"]
    write_whole(folder / storage.START, format_table(start))
    write_whole(folder / storage.OPTIONS, json.dumps(kept, default=_plain))


def recalled(
    results: Path, ranges: Mapping[str, Any], options: StudyOptions
) -> tuple[Mapping[str, Any], StudyOptions]:
    """The ranges and options of a call that names no range, with the rest from the last call."""
    folder = storage.folder_of(results, check_name(options.get("name") or "none"))
    if ranges or not (options.get("name") and (folder / storage.OPTIONS).exists()):
        return ranges, options
    last, given = read_json(folder / storage.OPTIONS), dict[str, Any](options)
    if "folder" in last and not _is_given(given, "command") and Path(last["folder"]).is_dir():
        given["folder"] = Path(last["folder"])
    for group in GROUPS:
        if not any(_is_given(given, name) for name in group):
            given |= {name: last[name] for name in group if name in last}
    if not (given.get("params") or given.get("params_file")):
        given["params_file"] = folder / storage.START
    return given.pop("ranges", {}), StudyOptions(**given)  # type: ignore[typeddict-item]


def _is_given(options: Mapping[str, Any], name: str) -> bool:
    value = options.get(name)
    return value is not None and value is not False and value not in ("", [], (), {})


def _plain(value: Any) -> Any:
    """A caller may give a path, a range of seeds or numpy's numbers."""
    return (
        list(value)
        if isinstance(value, Iterable)
        else str(value)
        if isinstance(value, Path)
        else value.item()
    )
