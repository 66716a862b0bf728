"""Documents: where they end, their distinct tokens, and their rows of a matrix."""
