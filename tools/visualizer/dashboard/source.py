"""What changed between two runs: their settings, their source, and their other files."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from ahc022.solver.table import Rule
from ahc022.tester.core.text import decode
from ahc022.tester.store.run import Run
from ahc022.tester.views.about import command_text, local_time, params_text
from ahc022.visualizer.report.cards import Card, DiffLine, Entry

CONTEXT = 3
MOST_LINES = 20_000  # in one file, and in all the diffs of a page together


def source_cards(old: Run, new: Run) -> list[Card]:
    before, after = old.source(), new.source()
    names = [name for name in sorted(before | after) if before.get(name) != after.get(name)]
    cards, room = [_settings(old, new), *_other_files(old, new)], MOST_LINES
    for name in names:
        cards.append(_file(name, before.get(name), after.get(name), room))
        room -= len(cards[-1].lines)
    if not names:
        note = "No source file differs." if after else "These runs kept no source."
        cards.append(Card("Source", note))
    return cards


def _settings(old: Run, new: Run) -> Card:
    """A row for each setting and each parameter. Those that differ are marked."""
    before, after = _facts(old), _facts(new)
    rows: list[dict[str, str | Entry]] = []
    for name in after | before:
        values = before.get(name, ""), after.get(name, "")
        changed = values[0] != values[1] and name not in ("Started", "Comment", "Commit")
        first, second = (Entry(x or "–", tone="long main" if changed else "long") for x in values)
        label = Entry(name, tags=["changed"] * changed)
        if any(values):
            rows.append({"": label, f"From {old.name}": first, f"To {new.name}": second})
    return Card("Settings", rows=rows, text=list(rows[0]), wide=True)


def _facts(run: Run) -> dict[str, str]:
    info = run.info
    facts = {
        "Started": local_time(run),
        "Comment": info.comment,
        "Commit": info.commit,
        "Command": command_text(run),
        "Build": info.build,
        "Time limit": f"{info.time_limit:g} s" if info.time_limit else "",
        "Memory limit": f"{info.memory_limit / 2**20:,.0f} MiB" if info.memory_limit else "",
        "Cases at a time": str(info.jobs or ""),
    }
    for name in sorted({name for rule in info.params for name in rule.values}):
        rules = [Rule({name: r.values[name]}, r.ranges) for r in info.params if name in r.values]
        facts[f"Parameter {name}"] = params_text(rules)
    return facts


def _other_files(old: Run, new: Run) -> list[Card]:
    rows: list[dict[str, str | Entry]] = [{"File": name} for name in old.other_differences(new)]
    return [Card("Other files that differ", rows=rows, text=["File"], wide=True)] if rows else []


def _file(name: str, before: bytes | None, after: bytes | None, room: int) -> Card:
    if b"\0" in (before or b"") + (after or b""):
        return Card(name, "The binary files differ.", wide=True)
    old, new = (
        decode(side).removesuffix("\n").split("\n") if side else [] for side in (before, after)
    )
    too_long = Card(name, "The diff is too long for a page: `ahc022 source` prints it.", wide=True)
    if max(len(old), len(new)) > MOST_LINES or len(lines := list(_lines(old, new))) > room:
        return too_long
    added, removed = (sum(line[0] == kind for line in lines) for kind in ("added", "removed"))
    note = f"+{added:,} −{removed:,}" if lines else "Only line ends or the encoding differ."
    if before is None or after is None:
        note = f"{'A new' if before is None else 'A deleted'} file, +{added:,} −{removed:,}"
    return Card(name, note, lines=lines, wide=True)


def _lines(old: list[str], new: list[str]) -> Iterator[DiffLine]:
    for number, group in enumerate(SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT)):
        if number:
            yield "gap", "⋯", "⋯", ""
        for tag, start, end, new_start, new_end in group:
            before, after = range(start, end), range(new_start, new_end)
            if tag == "equal":
                yield from (("same", j + 1, k + 1, old[j]) for j, k in enumerate(after, start))
            else:
                yield from (("removed", k + 1, "", old[k]) for k in before)
                yield from (("added", "", k + 1, new[k]) for k in after)
