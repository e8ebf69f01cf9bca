"""A stored game's output, played again as if a solver wrote it."""

from ahc022.tester.core.game import Game, Outcome, Program

# What a tester says is read and thrown away, or a full pipe would stop it.
SCRIPT = 'exec 3<&0; cat <&3 >/dev/null 2>&1 & cat "$1" >&2; exec cat "$0"'


def replay_program(game: Game, stored: Outcome) -> Program:
    output, stderr = game.scratch / "stored-out.txt", game.scratch / "stored-err.txt"
    output.write_bytes(stored.output)
    stderr.write_bytes(stored.stderr)
    return Program(["sh", "-c", SCRIPT, str(output), str(stderr)], str(game.scratch))
