"""AHC022's own pictures: the game page and the PNG."""
