"""Finds where one of many phrases may start, at a speed that hardly depends on their number.

A *gram* is a few bytes in a row. The text's grams are sampled at a stride so short that every
phrase covers one whole. A table of hashed grams tells at which offsets in some phrase a sample may
lie, which is usually at none. The shortest phrase limits the size of grams, so each start that they
allow is then looked up in a table of longer prefixes.
"""

cimport cython
from libc.string cimport memcpy, memset

from _fastwc.buffers cimport prefetch
from _fastwc.cut.sink cimport GOLDEN

cdef uint64_t CASE_BITS = 0x2020202020202020ULL  # Without these bits, ASCII's two cases are equal.
PREFIX_SIZES = (1, 2, 3, 4, 6, 8, 12, LONGEST_PREFIX)
MANY_PHRASES = 256


@cython.final
cdef class GramIndex:
    def __cinit__(self, list phrases not None, bint ignore_case):
        cdef size_t shortest = min(map(len, phrases), default=8), offset
        cdef Words mask
        cdef Text text
        cdef bytes phrase
        # Shorter grams allow a longer stride. But many phrases have most short grams among them.
        gram_size = shortest if len(phrases) >= MANY_PHRASES else max(4, 2 * shortest // 3)
        gram_size = min(gram_size, shortest, 8)
        self._ignored_bits = CASE_BITS if ignore_case else 0
        self._stride = min(shortest - gram_size + 1, 8)
        self._gram_mask = self._mask_for(gram_size).low

        bits = min(max((len(phrases) * self._stride).bit_length() + 5, 12), 20)
        self._shift, self._offsets, self._prefixes = 64 - bits, Buffer(), Buffer()
        self._offsets.reset_to_zeros(1 << bits)
        self._prefixes.reset_to_zeros(1 << bits)
        sizes = set()
        for phrase in phrases:
            text = Text(phrase, len(phrase), len(phrase))
            for offset in range(self._stride):
                self._offsets_of(_load(text, offset).low)[0] |= 1 << offset
            size = max([size for size in PREFIX_SIZES if size <= len(phrase)])
            mask = self._mask_for(size)
            self._prefixes.data[_hash(_load(text, 0), mask) >> self._shift] = True
            if size not in sizes:
                self._prefix_masks[len(sizes)] = mask
                sizes.add(size)
        self._prefix_sizes = len(sizes)

    cdef Words _mask_for(self, size_t size) noexcept:
        cdef Words mask = Words(0, 0)
        memset(&mask, 0xFF, size)
        return Words(mask.low & ~self._ignored_bits, mask.high & ~self._ignored_bits)

    cdef size_t next_start(self, Text text, size_t start) noexcept nogil:
        """The first place from `start` on at which a phrase may start, or the text's size."""
        cdef size_t at = start + self._stride - 1, offset
        cdef uint8_t offsets
        while True:
            at = self._skip_misses(text, at)
            if at >= text.size:
                return text.size
            offsets = self._offsets_of(_load(text, at).low)[0]
            for offset in reversed(range(self._stride)):
                if offsets >> offset & 1 and self._has_prefix(_load(text, at - offset)):
                    return at - offset
            at += self._stride

    cdef size_t _skip_misses(self, Text text, size_t at) noexcept nogil:
        """Go on to a sample that some phrase may have, or to one near the end."""
        cdef uint64_t word
        while at + sizeof(word) <= text.size:
            prefetch(text.data + at + 2048)
            memcpy(&word, text.data + at, sizeof(word))
            if self._offsets_of(word)[0]:
                break
            at += self._stride
        return at

    cdef inline uint8_t *_offsets_of(self, uint64_t word) noexcept nogil:
        """The entry of the gram that a word starts with."""
        return self._offsets.data + ((word & self._gram_mask) * GOLDEN >> self._shift)

    cdef bint _has_prefix(self, Words words) noexcept nogil:
        cdef uint8_t found = 0
        cdef size_t i
        for i in range(self._prefix_sizes):
            found |= self._prefixes.data[_hash(words, self._prefix_masks[i]) >> self._shift]
        return found


cdef inline Words _load(Text text, size_t at) noexcept nogil:
    """The bytes at `at`, with zeros beyond the text."""
    cdef Words words
    if at + sizeof(Words) > text.size:
        return _load_last(text.data + at, text.size - at)
    memcpy(&words, text.data + at, sizeof(Words))
    return words


cdef Words _load_last(const uint8_t *data, size_t size) noexcept nogil:
    cdef Words words = Words(0, 0)
    memcpy(&words, data, size)
    return words


cdef inline uint64_t _hash(Words words, Words mask) noexcept nogil:
    return ((words.low & mask.low) * GOLDEN + (words.high & mask.high)) * GOLDEN
