"""Check the direction of imports, by the contracts in pyproject.toml."""

import sys
from pathlib import Path

from importlinter.cli import lint_imports

if __name__ == "__main__":
    # An editable install hides the folders' layout, which the links in src/ show.
    sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "src"))
    sys.exit(lint_imports(no_cache=True, no_logo=True))
