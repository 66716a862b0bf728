"""Packed rows in numbered buckets of bounded size. A bucket that is full is written out.

Hash partitions and rank ranges are both buckets, and differ in how a row's number is chosen.
"""

from cpython.buffer cimport PyBUF_READ
from cpython.memoryview cimport PyMemoryView_FromMemory
from libc.string cimport memcpy

from _fastwc.buffers cimport room
from _fastwc.packed cimport PACKING_ROOM

cdef enum:
    LINE = 64
    LEAST_CAPACITY = 256
    # The system clears each huge page that is touched, and many tasks need little of their memory.
    # So large buckets start with a share of it, and get the whole when one of them is full.
    MOST_AT_FIRST = 8 << 20
    FIRST_SHARE = 8


cdef class Buckets:
    def __init__(self, size_t count, size_t memory, write):
        """`write(number, packed)` takes a bucket's rows. It must not keep `packed`."""
        self.count, self._write = count, write
        self.full_capacity = max(memory // count, LEAST_CAPACITY)
        self._buckets = Buffer()
        self._buckets.reset_to_zeros(count * sizeof(Bucket))
        self.all = <Bucket *>self._buckets.data
        self.lay_out(self.full_capacity // (FIRST_SHARE if memory > MOST_AT_FIRST else 1))

    cdef int lay_out(self, size_t capacity) except -1:
        """Move the buckets to new memory, where each has this capacity."""
        # Buckets fill at the same pace. An odd number of cache lines apart, their ends fall in
        # different sets of the cache.
        cdef size_t stride = ((capacity + PACKING_ROOM) // LINE + 1 | 1) * LINE, size = 0, number
        cdef Buffer memory = Buffer()
        cdef uint8_t *start = room(memory, self.count * stride)
        for number in range(self.count):
            if self.capacity:
                size = self.all[number].end - (self.all[number].limit - self.capacity)
                memcpy(start, self.all[number].end - size, size)
            self.all[number].end, self.all[number].limit = start + size, start + capacity
            start += stride
        self._memory, self.capacity = memory, capacity
        return 0

    def flush(self):
        """Write out all that is held."""
        cdef size_t number
        with nogil:
            for number in range(self.count):
                self.relieve(number, True)

    cdef int relieve(self, size_t number, bint for_good) except -1 nogil:
        """Free at least half of a bucket, or if `for_good`, all of it."""
        if not for_good and self.capacity < self.full_capacity:
            with gil:
                return self.lay_out(self.full_capacity)
        self.spills += not for_good
        return self.write_out(number)

    cdef int write_out(self, size_t number) except -1 nogil:
        cdef Bucket *bucket = &self.all[number]
        cdef uint8_t *start = bucket.limit - self.capacity
        if bucket.end > start:
            with gil:
                packed = PyMemoryView_FromMemory(<char *>start, bucket.end - start, PyBUF_READ)
                self._write(number, packed)
                packed.release()
        bucket.end = start
        return 0

    cdef int put_in_full(self, size_t number, Row row) except -1 nogil:
        """A row that would fill half of a bucket is written out by itself."""
        if row.size < self.full_capacity // 2:
            if row.size >= self.capacity // 2:
                with gil:
                    self.lay_out(self.full_capacity)
            self.relieve(number, False)
            return put(self, number, row, row.token)
        with gil:
            return _write_alone(self._write, number, row)


cdef int _write_alone(write, size_t number, Row row) except -1:
    cdef Buffer alone = Buffer()
    cdef uint8_t *start = room(alone, row.size + PACKING_ROOM)
    alone.size = pack_row(start, row, row.token) - start
    write(number, memoryview(alone))
    return 0
