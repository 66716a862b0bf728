"""A flow as a graph of operators, and its division into stages."""
