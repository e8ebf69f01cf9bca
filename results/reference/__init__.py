"""Reference figures: the estimated best contest score for any case."""
