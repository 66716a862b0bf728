"""A memory map of a whole file. Unlike `mmap.mmap`, it holds no file descriptor."""

from cpython.buffer cimport PyBuffer_FillInfo
from cpython.exc cimport PyErr_SetFromErrno
from posix.mman cimport MADV_DONTNEED, MAP_FAILED, MAP_SHARED, PROT_READ, madvise, mmap, munmap

import os


cdef class MappedFile:
    """It is read-only, and stays good when the file is removed."""

    cdef void *_data
    cdef size_t _size

    def __cinit__(self, path):
        cdef void *data
        with open(path, "rb", buffering=0) as file:
            if size := os.fstat(file.fileno()).st_size:
                data = mmap(NULL, size, PROT_READ, MAP_SHARED, file.fileno(), 0)
                if data == MAP_FAILED:
                    PyErr_SetFromErrno(OSError)
                self._data, self._size = data, size

    def __dealloc__(self):
        if self._size:
            munmap(self._data, self._size)

    def __getbuffer__(self, Py_buffer *view, int flags):
        PyBuffer_FillInfo(view, self, self._data or <void *>&self._size, self._size, True, flags)

    def release_pages(self):
        """Stop counting the file as this process's memory. Its pages return when touched."""
        if self._size:
            madvise(self._data, self._size, MADV_DONTNEED)
