"""A batch's records as Python objects. `RecordScanner.dicts` is the plain twin.

The JSON here has been through the parser or the grammar, so it is valid, and is not checked again.
"""

import json

cimport cython
from cpython.dict cimport PyDict_Copy
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_DecodeUTF8, PyUnicode_GET_LENGTH, PyUnicode_New
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy

from _fastwc.buffers cimport Buffer
from _fastwc.formats.escapes cimport append_unescaped
from _fastwc.records.batch cimport ABSENT, LIST, Batch, Value, values_of

cdef enum:
    KEY_SLOTS = 512
    LONGEST_KEPT_KEY = 64
    MOST_INTEGER_DIGITS = 18  # An integer of this many digits fits in 64 bits.
    MOST_FLOAT_DIGITS = 15  # A double holds this many digits exactly, and that power of ten too.

cdef double POWERS_OF_TEN[MOST_FLOAT_DIGITS + 1]
POWERS_OF_TEN[:] = [10.0**exponent for exponent in range(MOST_FLOAT_DIGITS + 1)]

# ASCII keys that were met lately. Records repeat theirs, and a `str` remembers its hash.
cdef list recent_keys = [""] * KEY_SLOTS


@cython.final
cdef class Dicts:
    """An iterator, good until the batch changes. With no `keys`, the one column is the record."""

    cdef Batch _batch
    cdef tuple _keys
    cdef dict _blank
    cdef bytes _are_json
    cdef size_t _record
    cdef const uint8_t *_at  # in the JSON that is being read
    cdef Buffer _unescaped

    def __cinit__(self, Batch batch not None, keys, are_json):
        self._batch, self._are_json, self._unescaped = batch, bytes(are_json), Buffer()
        if not batch.width == len(self._are_json) == (1 if keys is None else len(keys)):
            raise ValueError("the batch has another number of columns")
        if keys is not None:
            self._keys, self._blank = tuple(keys), dict.fromkeys(keys)

    def __iter__(self):
        return self

    def __next__(self):
        if self._record >= self._batch.count:
            raise StopIteration
        cdef const Value *values = values_of(self._batch, self._record)
        cdef const char *are_json = self._are_json
        cdef size_t column
        self._record += 1
        if self._keys is None:
            return self._value(values[0], are_json[0])
        # A copy is quicker than a new dict, which has to grow.
        cdef dict record = PyDict_Copy(self._blank)
        for column in range(self._batch.width):
            record[self._keys[column]] = self._value(values[column], are_json[column])
        return record

    cdef _value(self, Value value, bint is_json):
        cdef const Value *items = <const Value *>self._batch.items.data
        cdef size_t i
        if value.kind == ABSENT:
            return None
        if value.kind == LIST:
            return [self._value(items[i], False) for i in range(value.start, value.end)]
        self._at = self._batch.text.data + value.start
        if is_json:
            return self._json(self._batch.text.data + value.end)
        return _decoded(self._at, value.end - value.start)

    cdef _json(self, const uint8_t *end):
        cdef uint8_t first = self._at[0]
        if first == b'"':
            return self._string(False)
        if first == b"{":
            return self._object(end)
        if first == b"[":
            return self._array(end)
        if first in b"ntf":
            self._at += 5 if first == b"f" else 4
            return None if first == b"n" else first == b"t"
        return self._number(end)

    cdef inline uint8_t _next_token(self) noexcept:
        """Pass over spaces, commas and colons."""
        while self._at[0] <= b" " or self._at[0] in b",:":
            self._at += 1
        return self._at[0]

    cdef _object(self, const uint8_t *end):
        cdef dict members = {}
        self._at += 1
        while self._next_token() != b"}":
            key = self._string(True)
            self._next_token()
            members[key] = self._json(end)
        self._at += 1
        return members

    cdef _array(self, const uint8_t *end):
        cdef list elements = []
        self._at += 1
        while self._next_token() != b"]":
            elements.append(self._json(end))
        self._at += 1
        return elements

    cdef inline _string(self, bint is_key):
        cdef const uint8_t *start = self._at + 1
        cdef const uint8_t *at = start
        cdef uint8_t bits = 0
        while at[0] != b'"':
            if at[0] == b"\\":
                return self._escaped_string(start, at)
            bits |= at[0]
            at += 1
        self._at = at + 1
        if bits >= 0x80:
            return _decoded(start, at - start)
        return _key(start, at - start) if is_key else _ascii(start, at - start)

    cdef _escaped_string(self, const uint8_t *start, const uint8_t *at):
        while at[0] != b'"':
            at += 2 if at[0] == b"\\" else 1
        self._at, self._unescaped.size = at + 1, 0
        if append_unescaped(self._unescaped, start, at - start):
            return _decoded(self._unescaped.data, self._unescaped.size)
        # The string holds half a surrogate pair.
        return json.loads(_decoded(start - 1, at - start + 2))

    cdef inline _number(self, const uint8_t *end):
        cdef const uint8_t *start = self._at
        cdef const uint8_t *at = start + (start[0] == b"-")
        cdef const uint8_t *point = NULL
        cdef uint64_t digits = 0
        cdef size_t count = 0
        cdef double magnitude
        while at < end and (b"0" <= at[0] <= b"9" or at[0] == b"."):
            if at[0] == b".":
                point = at
            else:
                digits, count = digits * 10 + (at[0] & 0xF), count + 1
            at += 1
        self._at = at
        while self._at < end and self._at[0] > b" " and self._at[0] not in b",]}":
            self._at += 1  # an exponent, `NaN` or `Infinity`
        if self._at > at or (point and count > MOST_FLOAT_DIGITS):
            return float(start[: self._at - start])
        if point:  # One division of exact numbers is rounded as `float` rounds.
            magnitude = digits / POWERS_OF_TEN[at - point - 1]
            return -magnitude if start[0] == b"-" else magnitude
        if count > MOST_INTEGER_DIGITS:
            return int(start[: at - start])
        return -<int64_t>digits if start[0] == b"-" else <int64_t>digits


cdef inline _decoded(const uint8_t *text, size_t size):
    return PyUnicode_DecodeUTF8(<const char *>text, size, "surrogateescape") if size else ""


cdef inline _ascii(const uint8_t *text, size_t size):
    made = PyUnicode_New(size, 127)
    memcpy(PyUnicode_DATA(made), text, size)
    return made


cdef inline _key(const uint8_t *text, size_t size):
    if not 0 < size <= LONGEST_KEPT_KEY:
        return _ascii(text, size)
    cdef size_t slot = (size + 7 * text[0] + 31 * text[size // 2] + 127 * text[size - 1]) % KEY_SLOTS
    key = recent_keys[slot]
    if <size_t>PyUnicode_GET_LENGTH(key) != size or memcmp(PyUnicode_DATA(key), text, size):
        key = recent_keys[slot] = _ascii(text, size)
    return key
