"""The formats of logs, which have a record on each line."""
