"""The hash of a flow's keys, which is equal for equal keys in every process.

`step` is the flow's `Step`, which gives stand-ins for keys whose types are not built in.
"""

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH, PyUnicode_KIND
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy


cdef extern from "key.h":
    const uint64_t GOLDEN
    uint64_t fold(uint64_t a, uint64_t b)
    uint64_t load_word(const uint8_t *p)
    uint64_t hash_long(const uint8_t *token, size_t size, uint64_t seed)


cdef extern from *:
    const uint64_t SEED "0x243F6A8885A308D3ULL"


cdef inline uint64_t mix(uint64_t value) noexcept:
    return fold(value ^ SEED, GOLDEN) * GOLDEN


cdef inline uint64_t hash_bytes(const uint8_t *data, size_t size) noexcept:
    """Short keys have no padding to read into, so loads from both ends overlap instead."""
    cdef uint32_t head, tail
    if size >= 16:
        return hash_long(data, size, SEED)
    if size >= 8:
        return mix(mix(load_word(data) + size) ^ load_word(data + size - 8))
    if size >= 4:
        memcpy(&head, data, 4)
        memcpy(&tail, data + size - 4, 4)
        return mix((<uint64_t>head << 32 | tail) + size * GOLDEN)
    if size == 0:
        return mix(0)
    return mix(size << 24 | data[0] << 16 | data[size // 2] << 8 | data[size - 1])


cdef inline uint64_t stable_hash(key, step) except? 0:
    kind = type(key)
    if kind is str:  # A string has one representation: the narrowest that holds it.
        return hash_bytes(
            <const uint8_t *>PyUnicode_DATA(key), PyUnicode_GET_LENGTH(key) * PyUnicode_KIND(key)
        )
    if kind is int or kind is bool or (kind is float and key == key):
        return mix(hash(key))  # Python defines the hash of numbers: equal across their types.
    return hash_other(key, step)


cdef inline uint64_t hash_other(key, step) except? 0:
    cdef uint64_t state = 0
    kind = type(key)
    if kind is tuple:
        for member in <tuple>key:
            state = mix(state + stable_hash(member, step))
        return state
    if kind is frozenset:
        for member in key:
            state += mix(stable_hash(member, step))
        return state
    if kind is bytes:
        return hash_bytes(<bytes>key, len(<bytes>key))
    return SEED if key is None else stable_hash(step.stand_in(key), step)


cdef inline Py_ssize_t partition_of(key, size_t count, int level, step) except -1:
    """`level` salts the hash, so the keys of one partition are spread at the next level."""
    return (mix(stable_hash(key, step) + level) >> 32) * count >> 32
