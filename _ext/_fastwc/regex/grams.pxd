cimport cython
from libc.stdint cimport uint8_t, uint64_t

from _fastwc.buffers cimport Buffer
from _fastwc.cut.scan cimport Text


cdef enum:
    LONGEST_PREFIX = 16


# Up to 16 bytes of text, or a mask for them.
cdef struct Words:
    uint64_t low, high


@cython.final
cdef class GramIndex:
    cdef uint64_t _ignored_bits
    cdef int _shift  # from a hash to its place in either table

    cdef Buffer _offsets  # by a gram's hash: bit i is set if some phrase has it at offset i
    cdef size_t _stride
    cdef uint64_t _gram_mask

    cdef Buffer _prefixes  # by a prefix's hash: whether some phrase has it
    cdef Words _prefix_masks[LONGEST_PREFIX]
    cdef size_t _prefix_sizes  # how many masks there are

    cdef Words _mask_for(self, size_t size) noexcept
    cdef size_t next_start(self, Text text, size_t start) noexcept nogil
    cdef size_t _skip_misses(self, Text text, size_t at) noexcept nogil
    cdef inline uint8_t *_offsets_of(self, uint64_t word) noexcept nogil
    cdef bint _has_prefix(self, Words words) noexcept nogil
