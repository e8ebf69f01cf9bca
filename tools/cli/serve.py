"""Serve a live dashboard of the stored runs and studies, for a browser on this machine.

  ahc022 serve                               then open the address that it prints
  ahc022 serve --visualizer web/ahc.html     open cases in the contest's saved web visualizer

The address holds a secret token, so other users of this machine cannot open the dashboard. The
token stays the same, so bookmarks keep working. The server only reads. Stop it with Ctrl-C.
"""

import argparse
import errno
import socket
import sys
import threading
from pathlib import Path

import uvicorn

from ahc022.cli.options import (
    add_against_option,
    add_measure_option,
    add_results_options,
    bench_from,
)
from ahc022.solver.errors import UserError
from ahc022.tester.views.text import printable
from ahc022.visualizer.dashboard.app import Dashboard
from ahc022.visualizer.dashboard.results import Results
from ahc022.visualizer.dashboard.token import user_token

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8022


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--port",
        type=_port,
        metavar="N",
        help=f"the port to listen on, or 0 for any (default: {USUAL_PORT} if it is free, else any)",
    )
    parser.add_argument(
        "--visualizer",
        type=Path,
        metavar="PAGE",
        help="a saved copy of the contest's web visualizer: its .html file, or its folder "
        "(default: `visualizer` in the settings)",
    )
    add_measure_option(parser)
    add_against_option(parser)
    add_results_options(parser)


def main(args: argparse.Namespace) -> int:
    results = Results(lambda: bench_from(args), args.visualizer)
    for name in results.visualizer.missing if results.visualizer else ():
        advice = "save it beside the page, if the visualizer needs it"
        print(f"ahc022: {printable(name)} will not load: {advice}", file=sys.stderr)
    dashboard = Dashboard(results, user_token(), (args.measure, args.against))
    server = uvicorn.Server(uvicorn.Config(dashboard.application(), log_level="error"))
    listener = _listener(args.port)
    address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/{dashboard.token}/"
    print(f"The dashboard is at {address} (Ctrl-C stops it)", flush=True)
    dashboard.warm_up()
    # In the main thread, uvicorn would take Ctrl-C for itself, and wait for open requests.
    serving = threading.Thread(target=server.run, args=([listener],), daemon=True)
    serving.start()
    serving.join()
    return 0


def _port(text: str) -> int:
    if not (text.strip().isdecimal() and int(text) < 2**16):
        raise argparse.ArgumentTypeError(f"expected a number from 0 to 65535, got {text!r}")
    return int(text)


def _listener(port: int | None) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listener(0)
        reason = "it is in use" if error.errno == errno.EADDRINUSE else "it is not allowed"
        raise UserError(f"cannot listen on port {port}, as {reason}: give another --port") from None
