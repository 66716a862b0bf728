"""The native back end. Start at `backend`.

cutters      blocks of text to tokens, for any counter
passes       one pass over the text into a counter, which is one of the next two
sieve        a top k in one pass, if that can be proved, and else a filter for a second
full_count   the stages of the partition engine, as the caller sees them
partitions   its tasks that fill and add up hash partitions; `partitioned` is the caller's side
ranges       its tasks that put the vocabulary in rank order
shuffle      the files between any two of those
summary      what groups, sums and other orders add to those tasks
documents    what documents add to a pass; `passages` finds where they end
examples     which of a few rows a text has, for `--examples`

`transform` is the stage of `--transform`. `comparison` serves a comparison that outgrows memory.
"""
