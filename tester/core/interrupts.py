"""Ctrl-C in a command: it ends the process soon and quietly, whatever was going on.

The first one raises KeyboardInterrupt, and later ones nothing, so that tidying up is not cut short.
A library may swallow that exception or be deep in native code, so a thread ends the process
`GRACE` seconds later if it is still there.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

EXIT_CODE = 130
GRACE = 1.5
SHOW_CURSOR = b"\x1b[?25h"  # a progress bar hides it

_came = threading.Event()
_lost = threading.Event()  # it was raised in a finalizer, where Python can only drop it
_holding = threading.Lock()


def take_over() -> None:
    """Handle Ctrl-C until the process ends, unless it was started with Ctrl-C ignored."""
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        return
    heard, told = os.pipe()
    os.set_blocking(told, False)
    signal.set_wakeup_fd(told, warn_on_full_buffer=False)
    signal.signal(signal.SIGINT, _interrupt)
    sys.unraisablehook = _unraisable
    threading.Thread(target=_end_after_grace, args=(heard,), daemon=True).start()


def stop_raising() -> None:
    """Ignore Ctrl-C from now on, as Python would print a traceback while it shuts down."""
    if signal.getsignal(signal.SIGINT) == _interrupt:
        signal.signal(signal.SIGINT, lambda *_: None)


def came() -> bool:
    """Whether Ctrl-C was pressed. It may cause other errors, such as an ImportError."""
    return _came.is_set()


@contextmanager
def held() -> Iterator[None]:
    """Delay Ctrl-C until this short block ends, so that no data is lost. Do not nest it."""
    before = came() and not _lost.is_set()
    with _holding:
        yield
    if came() and not before:
        _lost.clear()
        raise KeyboardInterrupt


def _interrupt(*_: object) -> None:
    if came() and not _lost.is_set():
        return
    _came.set()
    _lost.clear()
    if logging := sys.modules.get("logging"):  # libraries log the traceback as it passes
        getattr(logging, "disable", lambda: None)()
    if not _holding.locked():
        raise KeyboardInterrupt


def _unraisable(error: "sys.UnraisableHookArgs") -> None:
    if not came():
        sys.__unraisablehook__(error)
    elif error.exc_type is KeyboardInterrupt:
        _lost.set()


def _end_after_grace(signals: int) -> None:
    while signal.SIGINT not in os.read(signals, 64):
        pass
    end = time.monotonic() + GRACE
    while time.monotonic() < end:
        time.sleep(0.05)
        if _lost.is_set():
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    with _holding:
        if os.isatty(2):
            os.write(2, SHOW_CURSOR)
        os._exit(EXIT_CODE)
