# A row block is part of a matrix, as two sets of rows. The first has its tokens, with their totals.
# The second has a row for each document, whose bytes are its entries. The count there is 1 if the
# document ends, and 0 if it goes on in the next block.

from libc.stdint cimport uint32_t


cdef struct Entry:
    uint32_t token  # a row of the row block's tokens
    uint32_t count
