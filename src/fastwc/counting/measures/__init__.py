"""What a summary computes for each key, and how its rows are stored."""
