"""What a summary computes for each key. `fastwc.counting.measures` has the plain twins."""
