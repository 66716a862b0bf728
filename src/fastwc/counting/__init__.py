"""A count, from its question to its answer. Start at `pipeline`.

query      what is asked, and what is answered
breakdown  what a summary asks besides; `summary_rows` and `sums` are what it answers
corpus     the text: files, texts in memory, or the output of a flow
settling   what only the input can decide of a query
plan       how the count will run: a value, decided in one place
job        a count in progress, which runs a back end's task over all of the text
backend    the protocol of the two back ends: `native`, and `reference` in plain Python
ranked     the answer's rows; `doubts` says when they may not be what was meant

`seams` and `documents` join what chunks divide. `shortlist` is for `--only`, `headroom` for very
long lines, and `pairs` and `phrases` for `phrases`.
"""
