"""Pairs on their way through a shuffle by key.

A *pack* is bytes and a list. Numbers, short strings and tuples are written into the bytes as they
come, each behind a tag, so their objects are freed while the CPU's cache still holds them. Any
other object joins the list, for pickle.
"""

cimport cython
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM
from cpython.unicode cimport (
    PyUnicode_DATA,
    PyUnicode_DecodeLatin1,
    PyUnicode_GET_LENGTH,
    PyUnicode_KIND,
)
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy

from _fastwc.buffers cimport Buffer, append, room
from _fastwc.flow.hashing cimport partition_of
from _fastwc.flow.peritem cimport as_pair
from _fastwc.flow.weights cimport weight_of

cdef enum:
    DEEPEST = 4  # tuples in tuples
    LONGEST = 255  # A length takes one byte.

cdef enum Tag:
    OTHER
    NONE
    INT32
    INT64
    FLOAT
    LATIN1
    TUPLE


@cython.final
cdef class _Pack:
    cdef Buffer data
    cdef list others

    def __cinit__(self):
        self.data, self.others = Buffer(), []

    cdef size_t add(self, item, int depth) except 0:
        """Return the bytes of memory that the item takes here."""
        cdef int overflow = 0
        cdef int64_t wide
        cdef int32_t narrow
        cdef double real
        cdef size_t weight
        kind = type(item)
        if kind is int:
            narrow = wide = PyLong_AsLongLongAndOverflow(item, &overflow)
            if not overflow:
                if narrow == wide:
                    return self._put(INT32, &narrow, 4)
                return self._put(INT64, &wide, 8)
        elif kind is str:
            if PyUnicode_KIND(item) == 1 and PyUnicode_GET_LENGTH(item) <= LONGEST:
                weight = self._put_length(LATIN1, PyUnicode_GET_LENGTH(item))
                append(self.data, PyUnicode_DATA(item), PyUnicode_GET_LENGTH(item))
                return weight + PyUnicode_GET_LENGTH(item)
        elif kind is float:
            real = item
            return self._put(FLOAT, &real, 8)
        elif item is None:
            return self._put(NONE, &wide, 0)
        elif kind is tuple and depth and len(<tuple>item) <= LONGEST:
            weight = self._put_length(TUPLE, len(<tuple>item))
            for member in <tuple>item:
                weight += self.add(member, depth - 1)
            return weight
        self.others.append(item)
        return self._put(OTHER, &wide, 0) + weight_of(item)

    cdef inline size_t _put(self, uint8_t tag, const void *content, size_t size) except 0:
        cdef uint8_t *end = room(self.data, 1 + size)
        end[0] = tag
        memcpy(end + 1, content, size)
        self.data.size += 1 + size
        return 1 + size

    cdef inline size_t _put_length(self, uint8_t tag, uint8_t length) except 0:
        return self._put(tag, &length, 1)


@cython.final
cdef class Packer:
    """Divides pairs among `count` packs, by the hash of the key at some `level`."""

    cdef list _packs
    cdef int _level
    cdef object _step

    def __cinit__(self, size_t count, int level, step):
        self._packs, self._level, self._step = [_Pack() for _ in range(count)], level, step

    def fill(self, pairs, size_t limit):
        """Add pairs until they take `limit` bytes. Return whether the pairs ran out first."""
        cdef size_t weight = 0, count = len(self._packs)
        cdef _Pack pack
        for item in pairs:
            pair = as_pair(item, self._step)
            pack = <_Pack>self._packs[partition_of(pair[0], count, self._level, self._step)]
            weight += pack.add(pair[0], DEEPEST)
            weight += pack.add(pair[1], DEEPEST)
            if weight >= limit:
                return False
        return True

    def take(self, size_t number):
        """Return the content of a pack, if it has any, and start it afresh."""
        cdef _Pack pack = self._packs[number]
        if not pack.data.size:
            return None
        self._packs[number] = _Pack()
        return pack.data.data[: pack.data.size], pack.others


@cython.final
cdef class Unpacker:
    """Yields key, value, key... from what `Packer.take` gave. Like pickle, it trusts its input."""

    cdef bytes _data
    cdef object _others
    cdef const uint8_t *_at
    cdef const uint8_t *_end

    def __cinit__(self, bytes data not None, list others not None):
        self._data, self._others = data, iter(others)
        self._at = data
        self._end = self._at + len(data)

    def __iter__(self):
        return self

    def __next__(self):
        if self._at == self._end:
            raise StopIteration
        return self._item()

    cdef _item(self):
        cdef uint8_t tag, length
        cdef int64_t wide
        cdef int32_t narrow
        cdef double real
        cdef Py_ssize_t i
        self._get(&tag, 1)
        if tag == INT32:
            self._get(&narrow, 4)
            return narrow
        if tag == INT64:
            self._get(&wide, 8)
            return wide
        if tag == FLOAT:
            self._get(&real, 8)
            return real
        if tag == NONE:
            return None
        if tag == OTHER:
            return next(self._others)
        self._get(&length, 1)
        if tag == LATIN1:
            self._at += length
            return PyUnicode_DecodeLatin1(<char *>self._at - length, length, NULL)
        members = PyTuple_New(length)
        for i in range(length):
            member = self._item()
            Py_INCREF(member)  # The tuple takes this reference.
            PyTuple_SET_ITEM(members, i, member)
        return members

    cdef inline void _get(self, void *to, size_t size) noexcept:
        memcpy(to, self._at, size)
        self._at += size
