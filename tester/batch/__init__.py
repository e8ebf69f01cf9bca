"""Playing many cases with one version of a solver, on this machine or a cluster."""
