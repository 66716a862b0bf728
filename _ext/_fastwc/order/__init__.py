"""Ranking: the heap, the ranges and the sort."""
