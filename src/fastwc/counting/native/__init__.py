"""The native back end. Start at `backend`.

cutters      blocks of text to spans, for any counter
sieve        a top k in one pass, if that can be proved
full_count   the stages of the partition engine, as the caller sees them
partitions   its tasks that fill and add up hash partitions
ranges       its tasks that put the vocabulary in rank order
shuffle      the files between any two of those
"""
