from libc.stdint cimport int64_t, uint8_t, uint64_t

from fastwc._native.buffers cimport Buffer
from fastwc._native.scan cimport KernelFunctions
from fastwc._native.sink cimport Key, Sink, Span


cdef struct Slot:
    Key key  # all zeros if free; for a long token, its offset in the arena and its tagged size
    uint64_t hash
    int64_t count


cdef class Table(Sink):
    cdef readonly uint64_t seed
    cdef const KernelFunctions *_kernel
    cdef Buffer _slots, _spare, _arena
    cdef size_t _used, _mask
    cdef int _shift

    cdef int add(
        self, const uint8_t *text, const Span *spans, const int64_t *counts, size_t length
    ) except -1 nogil
    cdef void _add_keys(self, const Key *keys, const int64_t *counts, size_t length) noexcept nogil
    cdef int64_t *count_of(self, const uint8_t *token, size_t size, bint create) except? NULL nogil
    cdef int _reserve(self, size_t more) except -1 nogil
    cdef int _resize(self, int bits) except -1 nogil
    cdef Slot *_find_long(self, const uint8_t *token, size_t size, uint64_t hash) noexcept nogil
    cdef int _claim(
        self, Slot *slot, const uint8_t *token, size_t size, uint64_t hash
    ) except -1 nogil
    cdef int _collect(self, uint64_t lowest, uint64_t highest, Buffer found) except -1 nogil
