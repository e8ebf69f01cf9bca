"""Stored runs turned into figures, for any problem. Nothing here prints a table or draws."""
