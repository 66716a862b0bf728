"""A record's time, for `--time`, `--since`, `--until` and `--per`.

periods     the options, and the step that keeps the records between two times
buckets     the step that gives a time the start of its span
first_time  the step that finds the time in a plain line
columns     which column has the time, if the user has named none
"""
