"""What a check found, in words."""

import math

from ahc022.bundler.agreement import CLOSE_ON_A_CASE, Difference
from ahc022.bundler.check import MOST_CASES, Check, FileGame
from ahc022.bundler.room import Room
from ahc022.bundler.subject import Subject
from ahc022.tester.views.table import Row, table
from ahc022.tester.views.text import Line, amount, counted, prose

LISTED_FAILURES = 50


def has_passed(result: Check) -> bool:
    return not (result.failures or (result.difference and result.difference.clear))


def report(result: Check, subject: Subject, room: Room) -> list[list[Line]]:
    """Blocks of text. The verdict comes last."""
    failures, run = result.failures, subject.run
    shown = failures[:LISTED_FAILURES] or result.games[:MOST_CASES]
    notes = [_usage(result, subject)]
    if run and not failures and (failed := int((run.cases["status"] != "AC").sum())):
        notes.append(f"In {subject.name}, {failed:,} of {counted(len(run.cases), 'case')} failed.")
    notes += room.gaps
    notes += [] if has_passed(result) else room.hints
    return [
        table(["seed", "expected", "this file"], list(map(_row, shown)), left=()),
        [line for note in notes for line in prose(note)],
        prose(*_verdict(result, subject)),
    ]


def _row(game: FileGame) -> Row:
    outcome = game.outcome
    score = amount(outcome.score) if outcome.status == "AC" else outcome.status
    return Row([str(game.case.seed), amount(game.expected), score], outcome.message)


def _usage(result: Check, subject: Subject) -> str:
    games, (seconds, memory, _) = [*result.games, *result.replays], subject.limits.in_real_time()
    slowest = max(games, key=lambda game: game.outcome.seconds)
    peak = max(game.outcome.memory for game in games)
    words = f"The slowest game took {slowest.outcome.seconds:.2f} s of the {seconds:g} s allowed"
    words += f" (seed {slowest.case.seed})."
    if peak and math.isfinite(memory):
        words += (
            f" The peak memory was {peak / 2**20:,.0f} MiB of the {memory / 2**20:,.0f} allowed."
        )
    return words


def _verdict(result: Check, subject: Subject) -> tuple[str, str]:
    """A sentence and its style."""
    played, compared = counted(len(result.games), "case"), counted(len(result.compared), "case")
    if failed := len({game.case.identity for game in result.failures}):
        return f"The file failed on {failed:,} of {played}. Do not submit it yet.", "bold red"
    name = subject.name
    if subject.run and tuple(subject.table) != subject.played_with:
        name += "'s solver at these values"
    start = f"The file was accepted on all {played}. " if played != compared else ""
    if not result.compared:
        return f"{start}No score could be compared, as {name} failed on them.", "bold yellow"
    if not (found := result.difference):
        return f"{start}The scores agree with {name} on {compared}.", "bold green"
    figures = _figures(found, result)
    if found.clear:
        return f"{start}The scores do not agree with {name}. {figures}", "bold red"
    if found.is_small and (gap := max(game.gap for game in result.differing)) > CLOSE_ON_A_CASE:
        return (
            f"{start}On one case the file was {_share(gap)} from the score of {name}, but that "
            f"solver does not repeat its own score either. {figures}",
            "bold yellow",
        )
    if found.is_small:
        return (
            f"{start}The scores agree with {name}, as far as can be told. {figures}",
            "bold green",
        )
    return (
        f"{start}The solver's scores vary too much to tell whether the file plays like {name}. "
        f"{figures}{' `--check 32` would tell more.' * (len(result.games) < 32)}",
        "bold yellow",
    )


def _figures(found: Difference, result: Check) -> str:
    times, side = len(result.replays) // result.replayed, "higher" if found.mean > 0 else "lower"
    words = f"Each of the two played {counted(result.replayed, 'case')} {times} more times. "
    words += f"The file's scores were {_share(found.mean)} {side} on average"
    words += f" (± {_share(found.margin)})" if found.margin > 1e-12 else ""
    words += f", and {_share(found.largest)} apart on one case. " if result.replayed > 1 else ". "
    if found.usual < 1e-12:
        return words + "The solver's own scores did not vary."
    return words + f"Two games of the solver itself usually differ by {_share(found.usual)}."


def _share(share: float) -> str:
    return f"{float(f'{abs(share) * 100:.2g}'):g}%"
