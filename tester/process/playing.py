"""Playing a solver's program in a game, and turning how it ended into a status and a message.

Every problem's `play` is made of these.
"""

import os
import signal
from pathlib import Path

from ahc022.tester.core.game import Game, Limits, Outcome, Program, Status
from ahc022.tester.core.text import quoted
from ahc022.tester.process.pipes import Dialogue
from ahc022.tester.process.stderr import crash_reason, last_lines
from ahc022.tester.process.supervisor import MAX_OUTPUT, ProcessResult, supervise
from ahc022.tester.process.wrapper import Wrapper

SHELL_SIGNAL = 128  # a shell gives this, plus its number, for a signal
SIGNAL_NAMES = {known.value: known.name for known in signal.Signals}


def play_input(game: Game, program: Program, text: bytes) -> Outcome:
    """Give the program the whole input. An `AC` outcome's output is still to be scored."""
    if game.debug:
        game.debug.write_bytes(text)
    given = input_file(game)
    overwrite(given, text)
    return outcome_of(_wrapped(game, program, given), game.limits)


def play_dialogue(game: Game, program: Program, dialogue: Dialogue) -> Outcome:
    """Let the program talk to a judge, who then knows the score of an `AC` outcome."""
    result = _wrapped(game, program, dialogue)
    outcome = outcome_of(result, game.limits, dialogue)
    if outcome.status == "AC" or dialogue.over or result.stop == "flood":
        return outcome
    return unfinished(outcome._replace(output=result.output[: result.heard]))


def unfinished(outcome: Outcome) -> Outcome:
    """The outcome of a dialogue that broke off. Its output is cut to the last whole line."""
    whole, end, half = outcome.output.rpartition(b"\n")
    note = ""
    if end:
        number, last = whole.count(b"\n") + 1, whole[whole.rfind(b"\n") + 1 :]
        note = f"; its last line was line {number}: {quoted(last)}"
    if half.strip():
        note += f"; it did not end the line {quoted(half)}"
    return outcome._replace(output=whole + end, message=outcome.message + note)


def input_file(game: Game) -> Path:
    return game.scratch / "in.txt"


def overwrite(path: Path, content: bytes) -> None:
    """Replace a file's content without emptying it first, which is slow on ext4."""
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o666), "wb") as file:
        file.write(content)
        file.truncate()


def outcome_of(result: ProcessResult, limits: Limits, dialogue: Dialogue | None = None) -> Outcome:
    status, message = verdict(result, limits, dialogue)
    return Outcome(
        status,
        seconds=result.seconds,
        message=message,
        data=result.data,
        trace=result.trace,
        output=result.output,
        stderr=result.stderr,
        crowded=status == "TLE" and crowded(result, limits),
        memory=result.memory,
        cpu=result.cpu,
    )


def _wrapped(game: Game, program: Program, stdin: Dialogue | Path) -> ProcessResult:
    wrapper = Wrapper(program, game.limits.memory, game.scratch)
    started = Program(wrapper.words, None, program.env)
    return supervise(started, stdin, game.limits, bool(game.debug), wrapper)


def verdict(
    result: ProcessResult, limits: Limits, dialogue: Dialogue | None = None
) -> tuple[Status, str]:
    """The status and message of the first fault. With no dialogue, `AC` still needs a score."""
    if dialogue and dialogue.fault:
        return "WA", dialogue.fault
    if result.stop == "flood":
        return "WA", f"printed more than {MAX_OUTPUT // 2**20} MiB on stdout"
    if result.memory > limits.memory:
        used, limit = result.memory / 2**20, limits.memory / 2**20
        message = f"used at least {used:.0f} MiB, over the limit of {limit:.0f} MiB"
        if not result.stop and result.code == SHELL_SIGNAL + signal.SIGSEGV:
            message += ", and then crashed: is there an endless recursion?"
        return "MLE", message
    if result.stop == "time":
        return "TLE", _timeout(result, limits, dialogue) + _load(result, limits)
    if result.code:
        return "RE", crash(result.code, result.stderr)
    if dialogue:
        dialogue.close()
        if dialogue.fault:
            return "WA", f"{dialogue.fault} (the solver exited){last_lines(result.stderr)}"
    if result.seconds > limits.seconds:
        kind = " of CPU time" if result.cpu >= result.seconds else ""
        took = f"took {result.seconds:.2f} s{kind}, over the limit of {limits.seconds:g} s"
        return "TLE", took + _load(result, limits)
    return "AC", ""


def crowded(result: ProcessResult, limits: Limits) -> bool:
    """Whether a program that ran out of time would have made it, had it never waited for a core."""
    if result.cpu >= limits.seconds or result.asleep:
        return False
    if not result.queued:  # it is not known how long it waited
        return result.starved
    in_time = result.seconds - result.queued < limits.seconds
    return result.queued > limits.seconds / 20 and (in_time or result.starved)


def _load(result: ProcessResult, limits: Limits) -> str:
    note = f"; other load kept it off the CPU, so it ran for only {result.cpu:.2f} s"
    return note if crowded(result, limits) else ""


def crash(code: int, stderr: bytes) -> str:
    number = -code if code < 0 else code - SHELL_SIGNAL
    if number in SIGNAL_NAMES:
        how = f"killed by {SIGNAL_NAMES[number]} ({signal.strsignal(number)})"
    else:
        how = f"exited with code {code}"
    return how + crash_reason(stderr)


def _timeout(result: ProcessResult, limits: Limits, dialogue: Dialogue | None) -> str:
    late = f"still {'idle' if result.asleep else 'running'} after {limits.seconds:g} s"
    if (printed := len(result.output) // 2**20) > 1:
        late += f" and {printed} MiB of output"
    if result.answered or (dialogue and dialogue.over):
        return f"{late}: it gave its answer, but did not exit"
    if dialogue is None:
        return late + ("; if it is interactive, did it flush its output?" if result.asleep else "")
    if result.reading:
        return (
            f"waiting for input, while the judge waited for {dialogue.awaited}: "
            "did it forget to flush its output, or to end the line?"
        )
    return f"{late}, with the judge waiting for {dialogue.awaited}"
