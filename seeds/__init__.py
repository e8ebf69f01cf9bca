"""The named seed lists."""
