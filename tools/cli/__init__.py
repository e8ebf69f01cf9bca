"""The `ahc022` command.

A command is a module with `configure(parser)` and `main(args) -> int`; its docstring is its help.
Only the chosen command is imported, which keeps start-up short. This module imports next to
nothing, so that it is in charge of Ctrl-C, and has turned Windows away, before anything can fail.
"""

import gc
import sys

NEEDS_WSL = "ahc022 does not run on native Windows: use WSL (`wsl --install`), and install it there"

# Under each heading of `--help`: a command's name, its module and its summary.
COMMANDS = {
    "every day": {
        "run": ("run", "play a solver on many cases, and store the run"),
        "list": ("scoreboard", "show a scoreboard of the stored runs"),
        "show": ("show", "show the details of one run"),
        "compare": ("compare", "say whether one run is really better than another"),
        "vis": ("vis", "draw one game"),
        "serve": ("serve", "serve a live dashboard of the runs and studies"),
    },
    "to start, and to submit": {
        "init": ("init", "set up the contest in this folder"),
        "gen": ("gen", "write input files, with the contest's generator"),
        "bundle": ("bundle", "write the one file to submit, and check it"),
    },
    "to improve a solver": {
        "tune": ("tune", "search for better parameters"),
        "report": ("report", "write a page of charts about runs or a study"),
        "rate": ("rate", "rate runs by strength, and cases by difficulty"),
        "recommend": ("recommend", "choose a few seeds that are worth playing"),
    },
    "to manage stored runs": {
        "source": ("source", "restore a run's source, or show how two differ"),
        "remove": ("remove", "delete runs and studies"),
    },
    "only for AHC022": {
        "solve": ("solve", "play one game with our solver, on stdin and stdout"),
        "judge": ("judge", "judge one game, as the official tester does"),
    },
}


def main(argv: list[str] | None = None) -> int:
    """Run a command. With no `argv`, it uses the process's arguments and handles Ctrl-C."""
    if sys.platform == "win32":
        print(NEEDS_WSL, file=sys.stderr)
        return 2
    try:
        from ahc022.tester.core import interrupts

        if argv is None:
            interrupts.take_over()
            gc.set_threshold(100_000)  # imports make many objects, and no garbage
        try:
            from ahc022.cli.dispatch import dispatch

            status = dispatch(COMMANDS, sys.argv[1:] if argv is None else argv)
        except Exception:
            if interrupts.came():
                return interrupts.EXIT_CODE
            raise
        finally:
            if argv is None:
                interrupts.stop_raising()
                gc.freeze()  # which spares the interpreter's last collections
    except KeyboardInterrupt:
        return 130
    return status
