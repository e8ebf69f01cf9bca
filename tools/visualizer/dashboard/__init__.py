"""The dashboard: the report's cards, served live."""
