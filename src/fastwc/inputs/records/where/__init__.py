"""`--where`: the syntax of a condition, the kind of its VALUE, and its test of a column."""
