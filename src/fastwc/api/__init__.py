"""The public functions. They turn inputs and options into a count, and its answer into a result."""
