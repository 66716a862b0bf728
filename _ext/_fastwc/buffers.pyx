"""Bytes that native code borrows (`View`) or owns (`Buffer`)."""

from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_FillInfo, PyBuffer_Release, PyObject_GetBuffer


cdef extern from "pages.h" nogil:
    size_t pages_round(size_t size)
    void *pages_zeroed(size_t size)
    void *pages_grow(void *memory, size_t size, size_t new_size)
    void pages_free(void *memory, size_t size)


cdef class View:
    """Holds any contiguous buffer, whatever its format, for as long as it lives."""

    def __cinit__(self, owner):
        PyObject_GetBuffer(owner, &self._buffer, PyBUF_SIMPLE)
        self.data = <const uint8_t *>self._buffer.buf
        self.size = self._buffer.len

    def __dealloc__(self):
        PyBuffer_Release(&self._buffer)


cdef class Buffer:
    """A growing array that needs no GIL. Once it is handed to Python it must not change."""

    def __dealloc__(self):
        pages_free(self.data, self.capacity)

    def __getbuffer__(self, Py_buffer *view, int flags):
        room(self, 0)  # Even an empty buffer needs an address.
        PyBuffer_FillInfo(view, self, self.data, self.size, True, flags)

    cdef int grow(self, size_t capacity) except -1 nogil:
        capacity = pages_round(max(capacity, self.capacity + self.capacity // 2))
        cdef void *grown = pages_grow(self.data, self.capacity, capacity)
        if grown == NULL:
            raise MemoryError
        self.data, self.capacity = <uint8_t *>grown, capacity
        return 0

    cdef int reset_to_zeros(self, size_t size) except -1 nogil:
        pages_free(self.data, self.capacity)
        self.data = <uint8_t *>pages_zeroed(pages_round(size))
        if self.data == NULL:
            self.size = self.capacity = 0
            raise MemoryError
        self.size, self.capacity = size, pages_round(size)
        return 0

    cdef void swap(self, Buffer other) noexcept nogil:
        self.data, other.data = other.data, self.data
        self.size, other.size = other.size, self.size
        self.capacity, other.capacity = other.capacity, self.capacity
