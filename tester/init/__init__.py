"""What `init` finds out about a folder: its solver, its kit, and its pahcer settings."""
