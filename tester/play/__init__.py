"""Playing many cases: what is asked for, the workers that play it, and the run that records it."""
