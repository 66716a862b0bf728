"""A count, from its question to its answer. Start at `pipeline`.

query      what is asked, and what is answered
breakdown  what a summary asks besides; `summary_rows` and `sums` are what it answers
corpus     the text: files, texts in memory, or the output of a flow
plan       how the count will run: a value, decided in one place
job        a count in progress, which runs a back end's task over all of the text
backend    the protocol of the two back ends: `native`, and `reference` in plain Python
"""
