"""One module for each of the tester's commands."""
