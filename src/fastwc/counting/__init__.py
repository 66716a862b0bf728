"""A count, from its question to its answer. Start at `pipeline`.

query      what is asked, and what is answered; `shortlist` is the part of `--only`
corpus     the text: files, texts in memory, or the output of a flow
defaults   what only the input can decide of a query, with `field_names`
plan       how the count will run: values, all decided in one place
job        a count in progress, which runs a back end's task over all of the text
seams      the n-grams and documents that chunks divide
headroom   whether `--memory` has room for a very long line
backend    the protocol of the two back ends: `native`, and `reference` in plain Python
measures   the figures of a summary
examples   the second pass of `--examples`
ranked     the answer's rows; `line_formats` says how they are written as text
diagnosis  why an answer is empty
"""
