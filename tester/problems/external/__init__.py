"""A contest that the settings file names, played with its own tester or scorer."""
