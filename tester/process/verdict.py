"""From how a program ended to a status, and a message that helps to find the bug."""

import signal

from ahc022.tester.core.game import Limits
from ahc022.tester.core.outcome import Status
from ahc022.tester.process.supervisor import MAX_OUTPUT, OVERTIME, Dialogue, ProcessResult

Verdict = tuple[Status, str]


def verdict(result: ProcessResult, limits: Limits, dialogue: Dialogue | None = None) -> Verdict:
    """The first thing that went wrong. With no dialogue, the output is still to be scored."""
    if dialogue and dialogue.fault:
        return "WA", dialogue.fault
    if result.stop == "flood":
        return "WA", f"printed more than {MAX_OUTPUT // 2**20} MiB on stdout"
    if result.memory > limits.memory:
        used, limit = result.memory / 2**20, limits.memory / 2**20
        return "MLE", f"used at least {used:.0f} MiB, over the limit of {limit:.0f} MiB"
    if result.stop == "time":
        return "TLE", _timeout(result, limits, dialogue)
    if result.code:
        return "RE", _crash(result.code) + last_words(result.stderr)
    if dialogue:
        dialogue.close()
        if dialogue.fault:
            return "WA", f"{dialogue.fault} (the solver exited){last_words(result.stderr)}"
    if result.seconds > limits.seconds:
        return "TLE", f"took {result.seconds:.2f} s, over the limit of {limits.seconds:g} s"
    return "AC", ""


def crowded(result: ProcessResult, limits: Limits) -> bool:
    """Whether a program that ran out of time might make it with the machine to itself."""
    return result.starved or (not result.stop and result.seconds <= limits.seconds + OVERTIME)


def last_words(log: bytes, lines: int = 1) -> str:
    """The end of a log, to put after a message."""
    said = [line.strip()[:200] for line in log[-4096:].decode(errors="replace").splitlines()]
    said = [line for line in said if line and not line.startswith(("[DATA]", "note: run with"))]
    return ": " + " / ".join(said[-lines:]) if said else ""


def _crash(code: int) -> str:
    if code > 0:
        return f"exited with code {code}"
    name = next((known.name for known in signal.Signals if known == -code), f"signal {-code}")
    return f"killed by {name} ({signal.strsignal(-code)})"


def _timeout(result: ProcessResult, limits: Limits, dialogue: Dialogue | None) -> str:
    late = f"still {'idle' if result.asleep else 'running'} after {limits.seconds:g} s"
    if (printed := len(result.output) // 2**20) > 1:
        late += f" and {printed} MiB of output"
    if dialogue is None:
        return late + ("; if it is interactive, did it flush its output?" if result.asleep else "")
    if dialogue.over:
        return f"{late}: it gave its answer, but did not exit"
    if result.reading:
        return (
            f"waiting for input, while the judge waited for {dialogue.awaited}: "
            "did it forget to flush its output, or to end the line?"
        )
    return f"{late}, with the judge waiting for {dialogue.awaited}"
