import re
import signal
import subprocess
import sys

import pytest

from ahc022.cli import COMMANDS, main

COMMAND = """
import logging, signal, sys, time, types, weakref
from ahc022 import cli

def wait():
    print(flush=True)
    time.sleep(1000)

def main(args):
{}

sys.modules["ahc022.cli.stub"] = types.SimpleNamespace(configure=id, main=main, __doc__="")
cli.COMMANDS["stubs"] = dict(stub=("stub", ""))
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(cli.main())
"""
BODIES = {
    "plain": ["wait()"],
    "swallowed": ["try: wait()", "except BaseException: time.sleep(1000)"],
    "turned into another error": ["try: wait()", "except BaseException: raise ImportError"],
    "logged": ["try: wait()", "except BaseException: logging.exception('x'); raise"],
    "in native code": [
        "import hashlib",
        "print(flush=True)",
        "hashlib.pbkdf2_hmac('sha512', b'', b'', 2**31 - 1)",
    ],
}


def interrupted(lines):
    code = COMMAND.format("".join(f"    {line}\n" for line in lines))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-P", "-c", code, "stub"], **pipes) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            return (*process.communicate(timeout=100), process.returncode)
        finally:
            process.kill()


@pytest.mark.parametrize("name", BODIES)
def test_ctrl_c_ends_a_command_quietly(name):
    assert interrupted(BODIES[name]) == ("", "", 130)


def test_ctrl_c_in_a_finalizer_still_lets_a_command_tidy_up():
    lines = [
        "try: weakref.finalize(set(), wait); time.sleep(1000)",
        "finally: print('tidied', flush=True)",
    ]
    assert interrupted(lines) == ("tidied\n", "", 130)


def test_ctrl_c_waits_for_work_that_must_not_be_cut():
    lines = [
        "from ahc022.tester.core.interrupts import GRACE, came, held",
        "with held():",
        "    print(flush=True)",
        "    while not came(): time.sleep(0.01)",
        "    time.sleep(GRACE + 0.2); print('saved', flush=True)",
        "print('went on')",
    ]
    assert interrupted(lines) == ("saved\n", "", 130)


def test_native_windows_is_sent_to_wsl_before_any_posix_import():
    code = (
        "import sys; sys.platform = 'win32'; sys.modules.update(fcntl=None, resource=None)\n"
        "from ahc022.cli import main; sys.exit(main())"
    )
    done = subprocess.run([sys.executable, "-P", "-c", code, "run"], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n"), "use WSL" in done.stderr) == (2, 1, True)


def help_of(capsys, *command):
    """What comes before the heading of AHC022's own things, and what comes under it."""
    with pytest.raises(SystemExit):
        main([*command, "--help"])
    usage, _, text = capsys.readouterr().out.partition("\n\n")
    assert usage.startswith(" ".join(["usage: ahc022", *command, "[-h]"]))
    return text.partition("only for AHC022:")[::2]


def test_the_help_starts_with_the_daily_commands_and_ends_with_those_of_ahc022(capsys):
    general, own = (re.findall(r"(?m)^  (\w+)  ", part) for part in help_of(capsys))
    assert general[:4] == ["run", "list", "show", "compare"]
    assert (len(general), own) == (15, ["solve", "judge"])


@pytest.mark.parametrize("command", [name for group in [*COMMANDS.values()][:-1] for name in group])
def test_what_only_ahc022_has_is_under_its_own_heading(capsys, command):
    general, own = help_of(capsys, command)
    assert not re.search(r"--(ours|warm|costs|against)|ahc022 (solve|judge)|validation", general)
    expected = {"run": ["--ours", "--warm"], "show": ["--costs", "--against"]}.get(command, [])
    assert all(option in own for option in expected)


@pytest.mark.parametrize("typed", ["fast", "0", "inf"])
def test_a_bad_number_gets_a_plain_error(capsys, typed):
    with pytest.raises(SystemExit):
        main(["init", "--time-limit", typed])
    assert f"expected a number above 0, got '{typed}'" in capsys.readouterr().err
