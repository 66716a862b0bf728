"""Parsers of records, and writers of lines."""
