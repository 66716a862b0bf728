"""For `--doc-freq`: passes on each token once for each document that holds it."""

cimport cython
from libc.stdint cimport INT32_MAX, SIZE_MAX, UINT32_MAX, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from _fastwc.buffers cimport Buffer, room, unlikely
from _fastwc.cut.sink cimport BATCH, PADDING, Sink, Span, hash_token, tokens_equal
from _fastwc.documents.boundaries cimport DocumentSink

cdef enum:
    FIRST_BITS = 12
    SLOTS_PER_TOKEN = 4  # at least


@cython.final
cdef class TokenSet(DocumentSink):
    """Holds the distinct tokens of the present document until it ends.

    A document that goes on in another chunk, or outgrows the memory, cannot be finished here. Its
    tokens go to a *fragment*: a counter of their own, which `fragments.open()` gives.
    `fragments.close(n)` follows, where n documents of the chunk have ended before this one.
    """

    cdef Sink _counter, _fragment
    cdef object _fragments
    cdef uint64_t _seed
    cdef size_t _memory, _documents
    cdef bint _may_continue
    # The tokens of documents that have ended, until they fill a batch; then those of this one.
    cdef Buffer _text, _spans
    cdef size_t _first, _count
    # A slot has `_base` + 1 + the number of a token of this document. Any lower value is free, so
    # raising `_base` empties them all.
    cdef Buffer _slots
    cdef uint32_t _base
    cdef int _bits

    def __cinit__(
        self, Sink counter not None, fragments, bint may_continue, uint64_t seed, size_t memory
    ):
        """`may_continue` says that the first document may have begun in the chunk before.

        Without `fragments`, every document must end, and is held whatever its size.
        """
        self._counter, self._fragments, self._may_continue = counter, fragments, may_continue
        self._seed, self._memory = seed, min(memory, <size_t>1 << 30) if fragments else SIZE_MAX
        self._text, self._spans, self._slots = Buffer(), Buffer(), Buffer()
        self._use_slots(FIRST_BITS)

    def flush(self):
        """Hand on all that is held. A document that has not ended becomes a fragment."""
        self._close_fragment()
        self._give(self._counter, 0, self._first)
        self._empty()

    cdef int take(self, const uint8_t *text, const Span *spans, size_t count) except -1 nogil:
        cdef uint32_t tops[BATCH]
        cdef size_t needed = PADDING, size, at, i
        if self._fragment is not None:
            return self._fragment.take(text, spans, count)
        while (self._count + count) * SLOTS_PER_TOKEN > <size_t>1 << self._bits:
            self._use_slots(self._bits + 1)
        for i in range(count):
            size = spans[i].end - spans[i].start
            needed += size
            tops[i] = hash_token(text + spans[i].start, size, self._seed) >> (64 - self._bits)
        if self._text.size + needed > UINT32_MAX:
            raise MemoryError("the tokens of one document take more than 4 GiB")
        room(self._text, needed)
        room(self._spans, count * sizeof(Span))

        cdef uint8_t *held = self._text.data
        cdef Span *own = <Span *>self._spans.data + self._first
        cdef uint32_t *slots = <uint32_t *>self._slots.data
        cdef size_t end = self._text.size, length = self._count, mask = (1 << self._bits) - 1
        cdef uint32_t base = self._base
        cdef const uint8_t *token
        cdef Span known
        for i in range(count):
            token, size, at = text + spans[i].start, spans[i].end - spans[i].start, tops[i]
            while slots[at] > base:
                known = own[slots[at] - base - 1]
                if known.end - known.start == size and tokens_equal(held + known.start, token, size):
                    break
                at = (at + 1) & mask
            else:
                memcpy(held + end, token, PADDING)
                if unlikely(size > PADDING):
                    memcpy(held + end, token, size)
                own[length].start, own[length].end = end, end + size
                end, length = end + size, length + 1
                slots[at] = base + length
        self._text.size, self._count = end, length
        self._spans.size = (self._first + length) * sizeof(Span)
        if unlikely(end + self._spans.size + 4 * mask > self._memory):
            self._open_fragment()
        return 0

    cdef int end_document(self) except -1 nogil:
        if unlikely(self._fragment is not None or self._may_continue and not self._documents):
            self._close_fragment()
        self._documents += 1
        self._first += self._count
        self._forget()
        if self._first >= BATCH // 2 or self._text.size > 1 << 16:
            self._give(self._counter, 0, self._first)
            self._empty()
        return 0

    cdef int _open_fragment(self) except -1 with gil:
        self._fragment = self._fragments.open()
        self._give(self._counter, 0, self._first)
        self._give(self._fragment, self._first, self._first + self._count)
        return self._empty()

    cdef int _close_fragment(self) except -1 with gil:
        if self._count:
            self._open_fragment()
        if self._fragment is not None:
            self._fragment = None
            self._fragments.close(self._documents)
        return 0

    cdef int _give(self, Sink sink, size_t start, size_t end) except -1 nogil:
        while start < end:
            sink.take(self._text.data, <Span *>self._spans.data + start, min(end - start, <size_t>BATCH))
            start += BATCH
        return 0

    cdef inline int _empty(self) except -1 nogil:
        self._text.size = self._spans.size = self._first = 0
        return self._forget()

    cdef inline int _forget(self) except -1 nogil:
        self._free_slots()
        self._count, self._bits = 0, FIRST_BITS
        return 0

    cdef inline void _free_slots(self) noexcept nogil:
        self._base += self._count
        if unlikely(self._base > INT32_MAX):
            memset(self._slots.data, 0, self._slots.size)
            self._base = 0

    cdef int _use_slots(self, int bits) except -1 nogil:
        cdef const Span *own = <const Span *>self._spans.data + self._first
        cdef size_t mask = (<size_t>1 << bits) - 1, at, i
        self._free_slots()
        if self._slots.size < 4 * (mask + 1):
            self._slots.reset_to_zeros(4 * (mask + 1))
        cdef uint32_t *slots = <uint32_t *>self._slots.data
        for i in range(self._count):
            at = hash_token(self._text.data + own[i].start, own[i].end - own[i].start, self._seed)
            at >>= 64 - bits
            while slots[at] > self._base:
                at = (at + 1) & mask
            slots[at] = self._base + 1 + i
        self._bits = bits
        return 0
