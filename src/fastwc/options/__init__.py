"""Keywords to a `Query` and its `Settings`: parsing, checks and lists."""
