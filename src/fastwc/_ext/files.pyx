"""Many small files in one call that holds no GIL. `inputs/scanner.py` has the same in Python."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int64_t, uint64_t
from posix.fcntl cimport O_CLOEXEC, O_NONBLOCK, O_RDONLY
from posix.stat cimport S_ISREG, fstat, struct_stat
from posix.unistd cimport close, read

from fastwc._ext.buffers cimport Buffer, room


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


cdef struct Reading:
    const char *path
    char *data
    Py_ssize_t wanted
    Py_ssize_t taken  # negative if the file cannot be read
    int64_t size, modified
    uint64_t inode


def read_starts(int folder, paths, sizes):
    cdef list names = [encoded_path(path) for path in paths], stamps = []
    cdef list starts = [PyBytes_FromStringAndSize(NULL, size) for size in sizes]
    cdef Py_ssize_t n, count = len(names)
    cdef Buffer buffer = Buffer()
    cdef Reading *readings = <Reading *>room(buffer, count * sizeof(Reading))
    cdef Reading *reading
    for n in range(count):
        readings[n].path, readings[n].data = <bytes>names[n], <bytes>starts[n]
        readings[n].wanted = len(starts[n])
    with nogil:
        for n in range(count):
            _read(folder, &readings[n])
    for n in range(count):
        reading = &readings[n]
        if reading.taken == min(reading.wanted, reading.size):
            starts[n] = (<bytes>starts[n])[: reading.taken]
            stamps.append((reading.size, reading.modified, reading.inode))
        else:
            starts[n] = b""
            stamps.append(None)
    return starts, stamps


cdef void _read(int folder, Reading *reading) noexcept nogil:
    cdef struct_stat status
    cdef int fd = openat(folder, reading.path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
    reading.taken, reading.size = -1, 0
    if fd < 0:
        return
    cdef Py_ssize_t taken = read(fd, reading.data, reading.wanted)
    if fstat(fd, &status) == 0 and S_ISREG(status.st_mode):
        reading.taken, reading.size, reading.inode = taken, status.st_size, status.st_ino
        reading.modified = modified_at(&status)
    close(fd)
