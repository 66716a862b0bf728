"""Saved counts, as docs/saved-counts.md defines them."""
