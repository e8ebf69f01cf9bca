"""From how a program ended to a status, and a message that helps to find the bug."""

import signal

from ahc022.tester.core.game import Limits
from ahc022.tester.core.outcome import Status
from ahc022.tester.process.pipes import Dialogue
from ahc022.tester.process.reasons import crash_reason, last_lines
from ahc022.tester.process.supervisor import MAX_OUTPUT, OVERTIME, ProcessResult

Verdict = tuple[Status, str]
SHELL_SIGNAL = 128  # a shell gives this, plus its number, for a signal
SIGNAL_NAMES = {known.value: known.name for known in signal.Signals}


def verdict(result: ProcessResult, limits: Limits, dialogue: Dialogue | None = None) -> Verdict:
    """The first thing that went wrong. With no dialogue, the output is still to be scored."""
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
        took = f"took {result.seconds:.2f} s, over the limit of {limits.seconds:g} s"
        return "TLE", took + _load(result, limits)
    return "AC", ""


def crowded(result: ProcessResult, limits: Limits) -> bool:
    """Whether a program that ran out of time might make it with the machine to itself."""
    near_miss = not result.stop and result.seconds <= limits.seconds + OVERTIME
    return near_miss or result.starved or _kept_waiting(result, limits)


def crash(code: int, stderr: bytes) -> str:
    number = -code if code < 0 else code - SHELL_SIGNAL
    if number in SIGNAL_NAMES:
        how = f"killed by {SIGNAL_NAMES[number]} ({signal.strsignal(number)})"
    else:
        how = f"exited with code {code}"
    return how + crash_reason(stderr)


def _kept_waiting(result: ProcessResult, limits: Limits) -> bool:
    """Whether it would have been in time, had it never waited for a core."""
    in_time = max(result.seconds - result.queued, result.cpu) < limits.seconds
    return in_time and result.queued > limits.seconds / 20 and not result.asleep


def _load(result: ProcessResult, limits: Limits) -> str:
    barely_queued = 0 < result.queued <= limits.seconds / 20  # where it is 0, it is not known
    if _kept_waiting(result, limits) or (result.starved and not barely_queued):
        return f"; other load kept it off the CPU, of which it had only {result.cpu:.2f} s"
    return ""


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
