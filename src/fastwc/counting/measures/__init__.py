"""What a summary computes for each key, and how the rows of a table are stored."""
