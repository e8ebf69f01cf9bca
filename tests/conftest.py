import pytest


@pytest.fixture(autouse=True, scope="session")
def own_state_folder(tmp_path_factory):
    """Keeps the notes of written files out of the user's home."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield
