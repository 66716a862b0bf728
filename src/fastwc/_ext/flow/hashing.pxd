from libc.stdint cimport uint64_t


cdef uint64_t stable_hash(key, step) except? 0
cdef size_t partition_of(key, size_t count, int level, step) except? 0
