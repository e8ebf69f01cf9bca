"""Stored runs. `docs/storage.md` describes the files."""
