"""The `ahc022` command.

A command is a module with `configure(parser)` and `main(args) -> int`; its docstring is its help.
Only the chosen command is imported, which keeps start-up short. This module imports next to
nothing, so that it is in charge of Ctrl-C, and has turned Windows away, before anything can fail.
"""

import gc
import sys

NEEDS_WSL = "ahc022 does not run on native Windows: use WSL (`wsl --install`), and install it there"

COMMANDS = {
    "solve": ("solve", "play one game of AHC022 on stdin and stdout"),
    "bundle": ("bundle", "write the one-file submission"),
    "gen": ("gen", "write input files, with the contest's generator"),
    "judge": ("judge", "judge one game of AHC022, as its tester does"),
    "init": ("init", "set up the contest in this folder"),
    "run": ("run", "score a solver on many cases"),
    "list": ("scoreboard", "show a scoreboard of the stored runs"),
    "show": ("show", "look into one run"),
    "compare": ("compare", "say whether one run is really better than another"),
    "source": ("source", "restore or diff the source of stored runs"),
    "remove": ("remove", "delete stored runs"),
    "tune": ("tune", "search for better parameters"),
    "rate": ("rate", "rate runs and cases"),
    "recommend": ("recommend", "pick the seeds worth running"),
    "vis": ("vis", "draw one game"),
    "report": ("report", "chart runs or a study"),
    "serve": ("serve", "serve a live dashboard of the runs and studies"),
}


def main(argv: list[str] | None = None) -> int:
    """Without `argv`, it takes the process's arguments, and the process is its own to end."""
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
