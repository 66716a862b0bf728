"""Many small files in one call that holds no GIL. `inputs/scanner.py` has the same in Python."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int64_t, uint64_t
from posix.fcntl cimport O_CLOEXEC, O_NONBLOCK, O_RDONLY
from posix.stat cimport S_ISREG, fstat, struct_stat
from posix.unistd cimport close, read

from _fastwc.buffers cimport Buffer, room


cdef extern from "<fcntl.h>":
    """
    #ifdef __APPLE__
    #define st_mtim st_mtimespec
    #endif
    #define modified_at(s) ((int64_t)(s)->st_mtim.tv_sec * 1000000000 + (s)->st_mtim.tv_nsec)
    """
    int openat(int folder, const char *path, int flags) noexcept nogil
    int64_t modified_at(struct_stat *status) noexcept nogil
    bytes encoded_path "PyUnicode_EncodeFSDefault"(object path)


cdef struct Stamp:
    int64_t size, modified
    uint64_t inode


cdef struct Reading:
    const char *path
    char *data
    Py_ssize_t size


def read_starts(int folder, paths, sizes):
    cdef list names = [encoded_path(path) for path in paths]
    cdef list starts = [PyBytes_FromStringAndSize(NULL, size) for size in sizes]
    cdef Py_ssize_t n, count = len(names)
    cdef Buffer buffer = Buffer(), other = Buffer()
    cdef Reading *readings = <Reading *>room(buffer, count * sizeof(Reading))
    cdef Stamp *stamps = <Stamp *>room(other, count * sizeof(Stamp))
    for n in range(count):
        readings[n] = Reading(<bytes>names[n], <bytes>starts[n], len(starts[n]))
    with nogil:
        for n in range(count):
            stamps[n] = _read(folder, readings[n])
    for n in range(count):
        if stamps[n].size < readings[n].size:
            starts[n] = (<bytes>starts[n])[: max(stamps[n].size, 0)]
    return starts, (<char *>stamps)[: count * sizeof(Stamp)]


cdef Stamp _read(int folder, Reading reading) noexcept nogil:
    cdef struct_stat status
    cdef Stamp stamp = Stamp(-1, 0, 0)
    cdef int fd = openat(folder, reading.path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
    if fd < 0:
        return stamp
    cdef Py_ssize_t taken = read(fd, reading.data, reading.size)
    if fstat(fd, &status) == 0 and S_ISREG(status.st_mode):
        if taken == min(reading.size, status.st_size):
            stamp = Stamp(status.st_size, modified_at(&status), status.st_ino)
    close(fd)
    return stamp
