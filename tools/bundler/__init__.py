"""Builds the one-file submission."""
