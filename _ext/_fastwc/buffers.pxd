from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcpy


cdef extern from *:
    void prefetch "__builtin_prefetch"(const void *address) noexcept nogil
    bint unlikely(bint condition) noexcept nogil  # Cython defines this for the compiler at hand.


cdef extern from *:
    """
    #define prefetch_far(address) __builtin_prefetch(address, 0, 2)
    """
    void prefetch_far(const void *address) noexcept nogil  # only as far as the second-level cache


cdef class View:
    cdef Py_buffer _buffer
    cdef const uint8_t *data
    cdef size_t size


cdef class Buffer:
    cdef uint8_t *data
    cdef size_t size, capacity

    cdef int grow(self, size_t capacity) except -1 nogil
    cdef int reset_to_zeros(self, size_t size) except -1 nogil
    cdef void swap(self, Buffer other) noexcept nogil


cdef inline uint8_t *room(Buffer buffer, size_t size) except NULL nogil:
    """Return the end of a buffer, with room for `size` more bytes. The caller moves `size` on."""
    if buffer.size + size >= buffer.capacity:
        buffer.grow(buffer.size + size + 1)
    return buffer.data + buffer.size


cdef inline int append(Buffer buffer, const void *data, size_t size) except -1 nogil:
    memcpy(room(buffer, size), data, size)
    buffer.size += size
    return 0


cdef inline int append_number(Buffer buffer, int64_t number) except -1 nogil:
    return append(buffer, &number, sizeof(number))
