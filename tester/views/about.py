"""What was run, in words, and how the source of two runs differs."""

import os
import shlex
from collections.abc import Iterator, Mapping
from datetime import datetime
from difflib import diff_bytes, unified_diff
from itertools import groupby

from ahc022.solver.table import Table
from ahc022.tester.core.numbers import json_number
from ahc022.tester.store.run import Run
from ahc022.tester.views.text import Line, prose


def about(run: Run) -> list[Line]:
    info = run.info
    facts = {
        "problem": run.problem.name,
        "started": local_time(run),
        "command": command_text(run),
        "params": params_text(info.params),
        "time": f"scaled by {info.time_scale:g}" * (info.time_scale != 1),
        "commit": info.commit,
        "comment": info.comment,
        "verdict": verdict_text(run),
    }
    return [
        line for key, text in facts.items() if text for line in prose(f"{key:9}{text}", "", 9 * " ")
    ]


def run_note(run: Run) -> str:
    """A few words beside a run's name. A sweep's values are what tells its runs apart."""
    info = run.info
    rules = info.params if not info.comment else info.params[-1:] if info.sweep else ()
    values = params_text(rules)
    return "; ".join(filter(None, [values, info.comment, verdict_text(run)]))


def verdict_text(run: Run) -> str:
    """What the race or sweep that played it found, or ""."""
    found, sweep = run.verdict, run.info.sweep
    if not (verdict := found.get("verdict")):
        return ""
    if verdict == "best":
        return f"won sweep {sweep}"
    words = f"{verdict} than" if verdict in ("better", "worse") else f"{verdict} from"
    if not sweep:
        stopped_early = found.get("cases") != found.get("planned")
        gave_up = words.startswith("no") and found.get("difference") and stopped_early
        return f"{'unlikely to beat' if gave_up else words} {found.get('opponent')} in a race"
    where = ", dropped from" if found.get("dropped") else " in"
    return f"{words} {found.get('opponent')}{where} sweep {sweep}"


def local_time(run: Run) -> str:
    return datetime.fromisoformat(run.info.started).astimezone().strftime("%Y-%m-%d %H:%M:%S")


def command_text(run: Run) -> str:
    return shlex.join(run.info.command) or "the built-in solver"


def params_text(params: Table) -> str:
    """The parameters in words, without the values that a later rule overrides."""
    texts = []
    for ranges, rules in groupby(params, lambda rule: rule.ranges):
        values = {name: value for rule in rules for name, value in rule.values.items()}
        where = " and ".join(
            f"{name}={json_number(a)}-{json_number(b)}" for name, (a, b) in ranges.items()
        )
        if text := " ".join(f"{name}={value}" for name, value in values.items()):
            texts.append(f"{text} where {where}" if where else text)
    return "; ".join(texts)


def source_diff(old: Mapping[str, bytes], new: Mapping[str, bytes]) -> Iterator[bytes]:
    """The lines of a unified diff, which `patch -p1` takes."""
    for name in sorted(old.keys() | new.keys()):
        before, after = old.get(name, b""), new.get(name, b"")
        if before != after and b"\0" in before + after:
            yield os.fsencode(f"Binary files a/{name} and b/{name} differ\n")
            continue
        first = os.fsencode(f"a/{name}" if name in old else "/dev/null")
        second = os.fsencode(f"b/{name}" if name in new else "/dev/null")
        sides = before.splitlines(keepends=True), after.splitlines(keepends=True)
        for line in diff_bytes(unified_diff, *sides, first, second):
            yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
