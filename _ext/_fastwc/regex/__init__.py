"""Finders of regular expressions, and their uses."""
