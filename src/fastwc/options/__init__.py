"""Checks the keywords of a count, and turns them into a `Query` and its `Settings`."""
