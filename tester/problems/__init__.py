"""The problems that come with the tester. Only `commands` looks one up."""
