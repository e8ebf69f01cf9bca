"""What goes to the judge. Imports nothing else of ours."""
