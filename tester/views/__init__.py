"""Figures as lines of text, at most 100 columns wide, and as JSON."""
