"""The secret in the dashboard's address, which keeps the machine's other users out."""

import os
import re
import secrets
from pathlib import Path

from ahc022.tester.core.files import write_whole
from ahc022.tester.core.notices import log
from ahc022.tester.store.layout import make_ignored

TOKEN = re.compile(rb"[0-9a-f]{32}")


def user_token() -> str:
    """The same token each time, so that bookmarks last. It is kept outside any contest's folder.

    A stored token that other users could have read is replaced.
    """
    token = secrets.token_hex(16)
    try:
        state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state"
        path = Path(state, "ahc022", "dashboard", "token")
        is_private = path.exists() and not path.stat().st_mode & 0o077
        if is_private and TOKEN.fullmatch(stored := path.read_bytes()):
            return stored.decode()
        make_ignored(path.parent)  # Some people keep their home folder in git.
        write_whole(path, token, 0o600)
    except (OSError, RuntimeError) as error:
        log.warning(f"The token cannot be saved, so the address will change next time: {error}")
    return token
