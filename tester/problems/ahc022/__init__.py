"""AHC022, "Exploring Another Space": its generator, its judge, and the hooks of our solver."""
