"""What several commands share: their options, and looking up the problem."""
