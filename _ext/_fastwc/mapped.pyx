"""A memory map of a whole file. Unlike `mmap.mmap`, it holds no file descriptor."""

from cpython.buffer cimport PyBUF_WRITE, PyBuffer_FillInfo
from cpython.exc cimport PyErr_SetFromErrno
from cpython.memoryview cimport PyMemoryView_FromMemory
from libc.errno cimport ENODEV, errno
from posix.mman cimport (
    MADV_DONTNEED,
    MAP_ANONYMOUS,
    MAP_FAILED,
    MAP_SHARED,
    PROT_READ,
    PROT_WRITE,
    madvise,
    mmap,
    munmap,
)

import os


cdef class MappedFile:
    """It is read-only, and stays good when the file is removed.

    On a file system that cannot be mapped, it is a copy in memory.
    """

    cdef void *_data
    cdef size_t _size

    def __cinit__(self, path):
        cdef void *data
        with open(path, "rb") as file:
            if size := os.fstat(file.fileno()).st_size:
                data = mmap(NULL, size, PROT_READ, MAP_SHARED, file.fileno(), 0)
                if is_copy := data == MAP_FAILED and errno == ENODEV:
                    # Shared memory keeps its content through `release_pages`.
                    data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)
                if data == MAP_FAILED:
                    PyErr_SetFromErrno(OSError)
                self._data, self._size = data, size
                if is_copy:
                    file.seek(0)
                    if file.readinto(PyMemoryView_FromMemory(<char *>data, size, PyBUF_WRITE)) < size:
                        raise OSError("the file was truncated while it was read")

    def __dealloc__(self):
        if self._size:
            munmap(self._data, self._size)

    def __getbuffer__(self, Py_buffer *view, int flags):
        PyBuffer_FillInfo(view, self, self._data or <void *>&self._size, self._size, True, flags)

    def release_pages(self):
        """Stop counting the file as this process's memory. Its pages return when touched."""
        if self._size:
            madvise(self._data, self._size, MADV_DONTNEED)
