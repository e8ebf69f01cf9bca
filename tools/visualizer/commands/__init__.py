"""The `vis` and `report` commands."""
