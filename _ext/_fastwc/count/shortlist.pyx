"""For `--only`: a set of tokens in one flat buffer, which workers can map, and a sink that tests it.

The buffer has the tokens, each after its 32-bit size; then a filter; then the slots of a hash
index; and last a `Footer`. Most tokens are not listed. The filter refuses nearly all of those with
one word of memory, by a hash of just their ends and their size.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy, memset

from _fastwc.buffers cimport Buffer, View, append, prefetch, room
from _fastwc.cut.sink cimport (
    BATCH, PADDING, SHORT, Key, Sink, Span, hash_key, hash_token, key_of, tokens_equal,
)
from _fastwc.cut.spaces cimport leading_space, without_trailing_space
from _fastwc.rows cimport Row, RowsView, row_at

cdef enum:
    TAG_BITS = 24  # A slot has the end of a token's size, above so many bits of its hash.
    GROUP = 64  # tokens that are hashed and prefetched together


cdef struct Footer:
    uint64_t seed
    uint64_t tokens_size
    uint64_t filter_bits, slot_bits  # There are 2**bits words of each.


cdef struct List:
    Footer footer
    const uint8_t *tokens
    uint64_t *filter
    uint64_t *slots


@cython.final
cdef class ShortlistWriter:
    cdef Buffer _buffer
    cdef readonly size_t length

    def __cinit__(self):
        self._buffer = Buffer()

    def add_lines(self, block):
        """Add each line without its outer white space, unless that leaves nothing. LF ends each."""
        cdef View view = View(block)
        cdef const uint8_t *at = view.data
        cdef const uint8_t *end = view.data + view.size
        cdef const uint8_t *line_end
        cdef size_t size
        with nogil:
            while at < end:
                line_end = <const uint8_t *>memchr(at, b"\n", end - at)
                line_end = line_end if line_end else end
                at += leading_space(at, line_end - at)
                size = without_trailing_space(at, line_end - at)
                if size:
                    self._add(at, size)
                at = line_end + 1

    def add_rows(self, rows):
        cdef RowsView view = RowsView(rows)
        cdef size_t i
        cdef Row row
        for i in range(view.columns.length):
            row = row_at(&view.columns, i)
            self._add(row.token, row.size)

    def finish(self, uint64_t seed):
        """Return the buffer. The writer is then used up."""
        cdef Footer footer
        cdef size_t listed = self._buffer.size
        footer.seed, footer.tokens_size = seed, (listed + PADDING + 63) // 64 * 64
        footer.slot_bits = max(int(self.length + self.length // 2).bit_length(), 8)
        footer.filter_bits = footer.slot_bits - 3
        cdef size_t size = footer.tokens_size + (8 << footer.filter_bits) + (8 << footer.slot_bits)
        memset(room(self._buffer, size + sizeof(Footer) - listed), 0, size - listed)
        self._buffer.size = size
        append(self._buffer, &footer, sizeof(Footer))
        with nogil:
            _index(_open(self._buffer.data, self._buffer.size), listed)
        return memoryview(self._buffer)

    cdef inline int _add(self, const uint8_t *token, uint32_t size) except -1 nogil:
        self.length += 1
        append(self._buffer, &size, 4)
        return append(self._buffer, token, size)


@cython.final
cdef class ShortlistFilter(Sink):
    """Passes on the tokens that are listed, and counts the others in `passed_over`."""

    cdef View _view
    cdef List _list
    cdef Sink _sink
    cdef readonly int64_t passed_over

    def __cinit__(self, buffer, Sink sink not None):
        self._view, self._sink = View(buffer), sink
        self._list = _open(self._view.data, self._view.size)

    cdef int take(self, const uint8_t *text, const Span *spans, size_t count) except -1 nogil:
        cdef uint32_t numbers[BATCH]
        cdef Span listed[BATCH]
        cdef size_t found = _select(&self._list, text, spans, count, numbers), i
        for i in range(found):
            listed[i] = spans[numbers[i]]
        self.passed_over += count - found
        return self._sink.take(text, listed, found) if found else 0

    cdef int take_counted(
        self, const uint8_t *text, const Span *spans, const int64_t *counts, size_t count
    ) except -1 nogil:
        cdef uint32_t numbers[BATCH]
        cdef Span listed[BATCH]
        cdef int64_t listed_counts[BATCH]
        cdef size_t found = _select(&self._list, text, spans, count, numbers), i
        for i in range(count):
            self.passed_over += counts[i]
        for i in range(found):
            listed[i], listed_counts[i] = spans[numbers[i]], counts[numbers[i]]
            self.passed_over -= listed_counts[i]
        return self._sink.take_counted(text, listed, listed_counts, found)


def tokens_in(buffer):
    """Return the part of a list that depends on its tokens alone."""
    cdef View view = View(buffer)
    return memoryview(buffer)[: _open(view.data, view.size).footer.tokens_size]


cdef inline List _open(const uint8_t *data, size_t size) noexcept nogil:
    cdef List opened
    memcpy(&opened.footer, data + size - sizeof(Footer), sizeof(Footer))
    opened.tokens, opened.filter = data, <uint64_t *>(data + opened.footer.tokens_size)
    opened.slots = opened.filter + (<size_t>1 << opened.footer.filter_bits)
    return opened


cdef inline uint64_t _sketch(const List *listed, const uint8_t *token, size_t size) noexcept nogil:
    """Hash a padded token's first and last 16 bytes. An n-gram would take long to hash whole."""
    cdef Key first, last
    if size <= SHORT:
        return hash_key(key_of(token, size), listed.footer.seed)
    memcpy(&first, token, 16)
    memcpy(&last, token + size - 16, 16)
    return hash_key(first, listed.footer.seed + size) + hash_key(last, ~listed.footer.seed)


cdef inline uint64_t *_word(const List *listed, uint64_t sketch) noexcept nogil:
    return listed.filter + (sketch >> 64 - listed.footer.filter_bits)


cdef inline uint64_t _bits(uint64_t sketch) noexcept nogil:
    return 1ULL << (sketch >> 12 & 63) | 1ULL << (sketch >> 18 & 63) | 1ULL << (sketch >> 24 & 63)


cdef inline uint64_t *_home(const List *listed, uint64_t hash) noexcept nogil:
    return listed.slots + (hash >> 64 - listed.footer.slot_bits)


cdef inline uint64_t *_slot(
    const List *listed, const uint8_t *token, size_t size, uint64_t hash
) noexcept nogil:
    """Return the token's slot, or the free one where it belongs."""
    cdef size_t at = _home(listed, hash) - listed.slots
    cdef const uint8_t *known
    cdef uint32_t known_size
    while listed.slots[at]:
        if not (listed.slots[at] ^ hash >> 8) << 64 - TAG_BITS:
            known = listed.tokens + (listed.slots[at] >> TAG_BITS)
            memcpy(&known_size, known - 4, 4)
            if known_size == size and tokens_equal(known, token, size):
                break
        at = (at + 1) & (<size_t>1 << listed.footer.slot_bits) - 1
    return listed.slots + at


cdef void _index(List listed, size_t end) noexcept nogil:
    cdef uint64_t hashes[GROUP]
    cdef uint64_t sketches[GROUP]
    cdef uint64_t starts[GROUP]
    cdef uint32_t sizes[GROUP]
    cdef size_t at = 0, count, i
    while at < end:
        count = 0
        while at < end and count < GROUP:
            memcpy(&sizes[count], listed.tokens + at, 4)
            starts[count], at = at + 4, at + 4 + sizes[count]
            sketches[count] = _sketch(&listed, listed.tokens + starts[count], sizes[count])
            hashes[count] = hash_token(listed.tokens + starts[count], sizes[count], listed.footer.seed)
            prefetch(_word(&listed, sketches[count]))
            prefetch(_home(&listed, hashes[count]))
            count += 1
        for i in range(count):
            _word(&listed, sketches[i])[0] |= _bits(sketches[i])
            _slot(&listed, listed.tokens + starts[i], sizes[i], hashes[i])[0] = (
                starts[i] << TAG_BITS | hashes[i] >> 8 & (1 << TAG_BITS) - 1
            )


cdef size_t _select(
    const List *shared, const uint8_t *text, const Span *spans, size_t count, uint32_t *numbers
) noexcept nogil:
    """Write the numbers of the spans that are listed, and return how many they are."""
    cdef List listed = shared[0]  # A copy is known not to change with the numbers.
    cdef uint64_t hashes[BATCH]
    cdef size_t likely = 0, found = 0, i
    cdef Span span
    for i in range(count):
        hashes[i] = _sketch(&listed, text + spans[i].start, spans[i].end - spans[i].start)
        prefetch(_word(&listed, hashes[i]))
    for i in range(count):
        numbers[likely] = i
        likely += not _bits(hashes[i]) & ~_word(&listed, hashes[i])[0]
    for i in range(likely):
        span = spans[numbers[i]]
        hashes[i] = hash_token(text + span.start, span.end - span.start, listed.footer.seed)
        prefetch(_home(&listed, hashes[i]))
    for i in range(likely):
        span, numbers[found] = spans[numbers[i]], numbers[i]
        found += _slot(&listed, text + span.start, span.end - span.start, hashes[i])[0] != 0
    return found
