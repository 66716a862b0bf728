"""A hash table of (key, value) pairs of Python objects, and the join that looks pairs up in it.

`step` is the flow's `Step`, which builds the error messages.
"""

from itertools import repeat

cimport cython
from cpython.list cimport PyList_GET_ITEM
from cpython.object cimport Py_EQ, PyObject, PyObject_RichCompareBool
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH, PyUnicode_KIND
from libc.stdint cimport uint32_t
from libc.string cimport memcmp

from _fastwc.buffers cimport Buffer, prefetch
from _fastwc.flow.hashing cimport stable_hash
from _fastwc.flow.peritem cimport as_pair
from _fastwc.flow.weights cimport weight_of


cdef extern from "Python.h":
    PyObject **items_of "PySequence_Fast_ITEMS"(PyObject *sequence)


cdef inline void prefetch_object(PyObject *start) noexcept:
    """Even an integer, of 32 bytes, may lie across two cache lines."""
    prefetch(start)
    prefetch(<char *>start + 31)


cdef inline bint equal(a, b) except -1:
    if type(a) is not str or type(b) is not str:
        return PyObject_RichCompareBool(a, b, Py_EQ)
    cdef size_t length = PyUnicode_GET_LENGTH(a), kind = PyUnicode_KIND(a)
    if length != PyUnicode_GET_LENGTH(b) or kind != PyUnicode_KIND(b):
        return False
    return memcmp(PyUnicode_DATA(a), PyUnicode_DATA(b), length * kind) == 0


cdef enum:
    AT_ONCE = 128  # How many pairs a join looks up together, so that their cache misses overlap.

cdef object END = object()
cdef size_t AT_ONCE_BYTES = 1 << 17
cdef size_t LIST_BYTES = 96
cdef size_t SLOT_BYTES = 32  # for each key, when the table has just grown


@cython.final
cdef class Several(list):
    """The values of a key that has more than one, in a table that `index` has filled."""


cdef struct Slot:
    uint32_t hash
    uint32_t value_at  # an index into `entries`, or 0 if the slot is free


@cython.final
@cython.boundscheck(False)
@cython.wraparound(False)
cdef class PairTable:
    """A mapping that is filled from an iterator of pairs, until its weight passes a limit.

    `combine`, `group` and `index` return whether the pairs ran out first.
    """

    cdef readonly size_t weight  # estimated bytes; too high after folding, until `reweigh`
    cdef readonly list entries  # key, value, key, value... in the order of arrival
    cdef object _step
    cdef Buffer _slots
    cdef size_t _mask

    def __cinit__(self, step):
        self.entries, self._step = [], step
        self._slots, self._mask = Buffer(), 1023
        self._slots.reset_to_zeros((self._mask + 1) * sizeof(Slot))

    def __len__(self):
        return len(self.entries) // 2

    def reweigh(self):
        """Bring `weight` down to what the table holds now."""
        self.weight = len(self) * SLOT_BYTES
        for entry in self.entries:
            self.weight += weight_of(entry)

    def combine(self, pairs, size_t limit, function):
        """Fold each value into that of its key: `function(old, new)` replaces `old`."""
        cdef Slot *slot
        for item in pairs:
            pair = as_pair(item, self._step)
            slot = self._find(pair[0])
            if slot.value_at:
                try:
                    folded = function(self.entries[slot.value_at], pair[1])
                except Exception as error:
                    raise self._step.blame(error, item)
                self.entries[slot.value_at] = folded
                if type(folded) is int or type(folded) is float:
                    continue
                self.weight += weight_of(pair[1])
            else:
                self._add(slot, pair[0], pair[1])
            if self.weight > limit:
                return False
        return True

    def group(self, pairs, size_t limit):
        """Append each value to the list of its key."""
        cdef Slot *slot
        for item in pairs:
            pair = as_pair(item, self._step)
            slot = self._find(pair[0])
            if slot.value_at:
                (<list?>self.entries[slot.value_at]).append(pair[1])
                self.weight += weight_of(pair[1])
            else:
                self._add(slot, pair[0], [pair[1]])
            if self.weight > limit:
                return False
        return True

    def index(self, pairs, size_t limit):
        """Group values for a join. Most keys have one value, which is held without a list."""
        cdef Slot *slot
        for item in pairs:
            pair = as_pair(item, self._step)
            slot = self._find(pair[0])
            if slot.value_at:
                if type(self.entries[slot.value_at]) is not Several:
                    self.entries[slot.value_at] = Several([self.entries[slot.value_at]])
                    self.weight += LIST_BYTES
                (<list>self.entries[slot.value_at]).append(pair[1])
                self.weight += weight_of(pair[1])
            else:
                self._add(slot, pair[0], pair[1])
            if self.weight > limit:
                return False
        return True

    cdef int look_up(self, list keys, uint32_t *places) except -1:
        """Set the index of each key's value, or 0. Each loop prefetches for the next one."""
        cdef uint32_t hashes[AT_ONCE]
        cdef Py_ssize_t i, count = len(keys)
        for i in range(count):
            hashes[i] = self._hash(keys[i])
            prefetch(self._home(hashes[i]))
        for i in range(count):
            places[i] = self._likely_place(hashes[i])
            prefetch(items_of(<PyObject *>self.entries) + places[i])
        for i in range(count):
            if places[i]:
                prefetch_object(PyList_GET_ITEM(self.entries, places[i] - 1))
                prefetch_object(PyList_GET_ITEM(self.entries, places[i]))
        for i in range(count):
            places[i] = self._find_by(hashes[i], keys[i]).value_at
        return 0

    cdef inline Slot *_home(self, uint32_t hash) noexcept:
        return <Slot *>self._slots.data + (hash & self._mask)

    cdef inline uint32_t _hash(self, key) except? 0:
        return stable_hash(key, self._step) >> 32

    cdef inline Slot *_find(self, key) except NULL:
        return self._find_by(self._hash(key), key)

    cdef inline Slot *_find_by(self, uint32_t hash, key) except NULL:
        """Return the key's slot, or else a free one whose `hash` is already set."""
        cdef uint32_t probe = hash
        cdef Slot *slot = self._home(probe)
        while slot.value_at:
            if slot.hash == hash and equal(self.entries[slot.value_at - 1], key):
                return slot
            probe += 1
            slot = self._home(probe)
        slot.hash = hash
        return slot

    cdef inline uint32_t _likely_place(self, uint32_t hash) noexcept:
        """Return the index of the first value whose key has this hash, or 0."""
        cdef uint32_t probe = hash
        while self._home(probe).value_at and self._home(probe).hash != hash:
            probe += 1
        return self._home(probe).value_at

    cdef int _add(self, Slot *slot, key, value) except -1:
        self.entries.append(key)
        self.entries.append(value)
        slot.value_at = len(self.entries) - 1
        self.weight += weight_of(key) + weight_of(value) + SLOT_BYTES
        if len(self.entries) > self._mask:  # Half of the slots are taken.
            self._grow()
        return 0

    cdef int _grow(self) except -1:
        cdef size_t i, count = self._mask + 1
        cdef uint32_t probe
        cdef Buffer old = Buffer()
        if count >= 1U << 31:
            raise MemoryError("a table is past 2**30 keys")
        old.reset_to_zeros(2 * count * sizeof(Slot))
        old.swap(self._slots)
        self._mask = 2 * count - 1
        cdef const Slot *slots = <const Slot *>old.data
        for i in range(count):
            if slots[i].value_at:
                probe = slots[i].hash
                while self._home(probe).value_at:
                    probe += 1
                self._home(probe)[0] = slots[i]
        return 0


@cython.final
@cython.boundscheck(False)
@cython.wraparound(False)
cdef class Matches:
    """Joins some pairs with a table that `index` has filled, a batch at a time.

    It yields iterators of `(key, (left, right))`. They are made by `zip`, which reuses a tuple that
    its reader has let go. With `keeps_unmatched`, a key that is not in the table has None there.
    """

    cdef readonly bytearray matched  # for each index into the table's `entries`
    cdef PairTable _table
    cdef object _pairs
    cdef bint _table_is_left, _keeps_unmatched

    def __cinit__(self, PairTable table not None, pairs, bint table_is_left, bint keeps_unmatched):
        self._table, self._pairs = table, iter(pairs)
        self._table_is_left, self._keeps_unmatched = table_is_left, keeps_unmatched
        self.matched = bytearray(len(table.entries) + 1)

    def __iter__(self):
        cdef uint32_t places[AT_ONCE]
        cdef list keys, values, found
        cdef Py_ssize_t i, start
        while True:
            keys, values, found, start = [], [], [], 0
            self._take(keys, values)
            if not keys:
                return
            self._table.look_up(keys, places)
            for i in range(len(keys)):
                self.matched[places[i]] = True
                held = self._table.entries[places[i]] if places[i] else None
                if type(held) is not Several and (places[i] or self._keeps_unmatched):
                    found.append(held)
                    continue
                if found:
                    yield self._joined(keys[start:i], values[start:i], found)
                if places[i]:
                    yield self._joined(repeat(keys[i]), repeat(values[i]), held)
                found, start = [], i + 1
            if start:
                keys, values = keys[start:], values[start:]
            yield self._joined(keys, values, found)

    cdef int _take(self, list keys, list values) except -1:
        cdef size_t weight = 0
        while len(keys) < AT_ONCE and weight < AT_ONCE_BYTES:
            if (item := next(self._pairs, END)) is END:
                break
            key, value = as_pair(item, self._table._step)
            item = None  # so that the pair's maker can reuse it
            keys.append(key)
            values.append(value)
            weight += weight_of(key) + weight_of(value)
        return 0

    cdef _joined(self, keys, values, held):
        return zip(keys, zip(held, values) if self._table_is_left else zip(values, held))
