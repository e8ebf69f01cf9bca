"""The problems that come with the tester. `choice` finds the one that the settings name."""
