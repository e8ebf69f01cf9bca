"""The `ahc022` command.

A command is a module with `configure(parser)` and `main(args) -> int`; its docstring is its help.
Only the chosen command is imported, which keeps start-up short. This module imports next to
nothing, so that it is in charge of Ctrl-C, and has turned Windows away, before anything can fail.
"""

import gc
import sys

NEEDS_WSL = "ahc022 does not run on native Windows: use WSL (`wsl --install`), and install it there"

COMMANDS = {
    "solve": ("tester.commands.solve", "play one game of AHC022 on stdin and stdout"),
    "bundle": ("bundler.command", "write the one-file submission"),
    "gen": ("tester.commands.gen", "write input files, with the contest's generator"),
    "judge": ("tester.commands.judge", "judge one game of AHC022, as its tester does"),
    "init": ("tester.commands.init", "set up the contest in this folder"),
    "run": ("tester.commands.run", "score a solver on many cases"),
    "list": ("tester.commands.scoreboard", "show a scoreboard of the stored runs"),
    "show": ("tester.commands.show", "look into one run"),
    "compare": ("tester.commands.compare", "say whether one run is really better than another"),
    "source": ("tester.commands.source", "restore or diff the source of stored runs"),
    "remove": ("tester.commands.remove", "delete stored runs"),
    "tune": ("tester.commands.tune", "search for better parameters"),
    "rate": ("tester.commands.rate", "rate runs and cases"),
    "recommend": ("tester.commands.recommend", "pick the seeds worth running"),
    "vis": ("visualizer.commands.vis", "draw one game"),
    "report": ("visualizer.commands.report", "chart runs or a study"),
    "serve": ("visualizer.commands.serve", "serve a live dashboard of the runs and studies"),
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
            from ahc022.dispatch import dispatch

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
