"""Batches of records, and the conditions on them."""
