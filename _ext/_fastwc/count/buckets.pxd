from libc.stdint cimport uint8_t

from _fastwc.buffers cimport Buffer, prefetch_far, unlikely
from _fastwc.packed cimport pack_row
from _fastwc.rows cimport Row


cdef struct Bucket:
    uint8_t *end  # of its rows
    uint8_t *limit  # PACKING_ROOM more bytes lie beyond this


cdef class Buckets:
    cdef Buffer _memory, _buckets
    cdef Bucket *all
    cdef size_t count, capacity, full_capacity
    cdef object _write
    cdef readonly size_t spills

    cdef int lay_out(self, size_t capacity) except -1
    cdef int relieve(self, size_t number, bint for_good) except -1 nogil
    cdef int write_out(self, size_t number) except -1 nogil
    cdef int put_in_full(self, size_t number, Row row) except -1 nogil


cdef inline int put(Buckets buckets, size_t number, Row row, const uint8_t *readable) except -1 nogil:
    """Append a row whose token's buffer ends at `readable`."""
    cdef Bucket *bucket = &buckets.all[number]
    if unlikely(bucket.end + row.size > bucket.limit):
        return buckets.put_in_full(number, row)
    bucket.end = pack_row(bucket.end, row, readable)
    prefetch_far(bucket.end + 128)
    return 0
