"""Estimates the *weight* of Python objects, in bytes. A shared object counts at each reference."""

import gc
import sys
import types

from cpython.buffer cimport PyObject_CheckBuffer
from cpython.unicode cimport PyUnicode_GET_LENGTH, PyUnicode_KIND

cdef enum:
    DEPTH = 6  # how far into nested objects to look
    SAMPLES = 256  # how many members of a large container are weighed, to estimate them all

cdef tuple SHARED = (type, types.ModuleType, types.FunctionType, types.BuiltinFunctionType)


def weigh(item):
    return weight_of(item)


def take(items, Py_ssize_t most_items, size_t most_bytes):
    """Return a list of an iterator's next items, up to either limit, and its weight."""
    cdef list batch = []
    cdef size_t total = 0
    for item in items:
        batch.append(item)
        total += weight_of(item)
        if len(batch) >= most_items or total >= most_bytes:
            break
    return batch, total


cdef size_t weight_of(item) except 0:
    return _weigh(item, DEPTH, SAMPLES)


cdef inline size_t _weigh(item, int depth, Py_ssize_t samples) except 0:
    """The weight includes the pointer to the item, and the allocator's rounding."""
    kind = type(item)
    if kind is str:
        return 72 + PyUnicode_GET_LENGTH(item) * PyUnicode_KIND(item)
    if kind is int or kind is float:
        return 40
    if kind is tuple and len(<tuple>item) == 2 and depth:
        return (
            72
            + _weigh((<tuple>item)[0], depth - 1, samples)
            + _weigh((<tuple>item)[1], depth - 1, samples)
        )
    return 8 if item is None or kind is bool else _weigh_container(item, depth, samples)


cdef size_t _weigh_container(item, int depth, Py_ssize_t samples) except 0:
    cdef size_t own, sampled = 0
    if type(item) is tuple or type(item) is list:
        own, members = 72, item
    elif isinstance(item, SHARED):
        return 8
    else:
        own, members = 16 + sys.getsizeof(item), gc.get_referents(item)
        if PyObject_CheckBuffer(item):  # `getsizeof` leaves out the memory behind a view.
            own = max(own, <size_t>getattr(item, "nbytes", 0))
    cdef Py_ssize_t i, count = len(members), taken = min(count, samples)
    if not (depth and taken):
        return own + 8 * count
    for i in range(taken):
        # The odd indexes are for dictionaries, whose keys and values alternate.
        member = members[i if taken == count else min((i * count // taken & ~1) + i % 2, count - 1)]
        sampled += _weigh(member, depth - 1, max(samples // taken, 2))
    return own + <size_t>(<double>sampled * count / taken)
