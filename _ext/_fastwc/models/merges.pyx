"""Trains byte-level BPE. `fastwc.tokens.models.merges` is the plain twin.

Each byte of each distinct pre-token has a `Place`. A place where a token starts, and another
follows, is in the linked list of that `Pair`. So a merge visits only the places that it changes.
Every pair that a merge makes holds the new token, so two arrays find them, and no hash table.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport INT64_MAX, int64_t, uint32_t

from _fastwc.buffers cimport Buffer, append, append_number, room
from _fastwc.rows cimport Row, RowsView, row_at

cdef enum:
    NONE = 0  # Number 0 is left unused among the places, the pairs and the slots of the heap.


cdef struct Place:
    uint32_t pair
    uint32_t word
    uint32_t before  # the place of the word's token before this one
    uint32_t up, down  # its neighbours in the pair's list


cdef struct Pair:
    int64_t count
    int64_t queued  # The heap is ordered by this earlier count. Counts only fall.
    uint32_t left, right
    uint32_t first  # place; for a pair that is not in use, the next such pair
    uint32_t slot  # in the heap


cdef struct Token:
    uint32_t size
    uint32_t as_left, as_right  # its pairs with the newest token, while that is being merged


def most_bytes(size_t words, size_t size):
    """Bound the memory for so many words with so many bytes in all.

    Each merge at a place makes at most two pairs and uses up one place, so there are never more
    pairs than two thirds of the places, beyond those of two bytes.
    """
    return 8 * words + sizeof(Place) * size + (sizeof(Pair) + 4) * (2 * size // 3 + 65536)


@cython.final
cdef class Trainer:
    cdef Buffer _places, _pairs, _tokens, _weights, _heap
    cdef Buffer _new  # the pairs that are not in the heap yet
    cdef Buffer _of_bytes  # the pair of each two bytes
    cdef uint32_t _unused
    cdef int64_t _total

    def __cinit__(self):
        self._places, self._pairs, self._tokens = Buffer(), Buffer(), Buffer()
        self._weights, self._heap, self._new, self._of_bytes = Buffer(), Buffer(), Buffer(), Buffer()
        self._places.reset_to_zeros(sizeof(Place))
        self._pairs.reset_to_zeros(sizeof(Pair))
        self._heap.reset_to_zeros(4)
        self._of_bytes.reset_to_zeros(4 << 16)
        for _ in range(256):
            self._add_token(1)

    def add(self, rows):
        """Take counted pre-tokens. All must be added before the first merge."""
        cdef RowsView view = RowsView(rows)
        cdef size_t i
        if self._tokens.size > 256 * sizeof(Token):
            raise ValueError("merging has begun")
        for i in range(view.columns.length):
            self._add_word(row_at(&view.columns, i))

    def merges(self, size_t most):
        """Return up to so many merges: the ids of each pair, and its count."""
        cdef uint32_t best
        found = []
        self._queue_new()
        while len(found) < most and (best := self._pop()) != NONE:
            found.append((self._pair(best).left, self._pair(best).right, self._pair(best).count))
            with nogil:
                self._merge(best)
            PyErr_CheckSignals()
        return found

    cdef int _add_word(self, Row row) except -1:
        cdef size_t first = self._places.size // sizeof(Place), i
        if row.size < 2 or row.count <= 0:
            return 0
        if (first + row.size) >> 32 or row.count > (INT64_MAX - self._total) // <int64_t>row.size:
            raise OverflowError
        self._total += row.count * row.size
        room(self._places, row.size * sizeof(Place))
        self._places.size += row.size * sizeof(Place)
        cdef uint32_t word = self._weights.size // 8
        cdef uint32_t *of_bytes = <uint32_t *>self._of_bytes.data
        cdef uint32_t left, right
        append_number(self._weights, row.count)
        for i in range(row.size):
            self._place(first + i)[0] = Place(NONE, word, first + i - 1 if i else NONE, NONE, NONE)
        for i in range(row.size - 1):
            left, right = row.token[i], row.token[i + 1]
            self._link(first + i, of_bytes + (left << 8 | right), left, right)
        return 0

    cdef int _merge(self, uint32_t pair) except -1 nogil:
        cdef uint32_t left = self._pair(pair).left, right = self._pair(pair).right, at
        cdef uint32_t left_size = self._token(left).size
        cdef uint32_t size = left_size + self._token(right).size
        cdef uint32_t new = self._add_token(size)
        while self._pair(pair).first != NONE:
            at = self._pair(pair).first
            # In a run of one token the pairs overlap, and they are merged from the left.
            while left == right and self._place(self._place(at).before).pair == pair:
                at = self._place(at).before
            while self._merge_at(at, at + left_size, at + size, new) and left == right:
                at += size
                if self._place(at).pair != pair:
                    break
        self._release(pair)
        return self._queue_new()

    cdef inline int _merge_at(
        self, uint32_t at, uint32_t second, uint32_t after, uint32_t new
    ) except -1 nogil:
        """Join the tokens at two places. Return whether the word goes on after them."""
        cdef uint32_t before = self._place(at).before, other
        self._unlink(at)
        if before != NONE:
            other = self._pair(self._place(before).pair).left
            self._unlink(before)
            self._link(before, &self._token(other).as_left, other, new)
        if self._place(second).pair == NONE:
            return False
        other = self._pair(self._place(second).pair).right
        self._unlink(second)
        self._link(at, &self._token(other).as_right, new, other)
        self._place(after).before = at
        return True

    cdef inline int _link(
        self, uint32_t at, uint32_t *known, uint32_t left, uint32_t right
    ) except -1 nogil:
        """Add a place to the pair that `known` holds the number of, or to a new one."""
        if known[0] == NONE:
            known[0] = self._new_pair(left, right)
        cdef Place *place = self._place(at)
        cdef Pair *pair = self._pair(known[0])
        place.pair, place.up, place.down = known[0], NONE, pair.first
        self._place(pair.first).up = at
        pair.first = at
        pair.count += (<int64_t *>self._weights.data)[place.word]
        return 0

    cdef inline void _unlink(self, uint32_t at) noexcept nogil:
        cdef Place *place = self._place(at)
        cdef Pair *pair = self._pair(place.pair)
        if place.up == NONE:
            pair.first = place.down
        else:
            self._place(place.up).down = place.down
        self._place(place.down).up = place.up
        pair.count -= (<int64_t *>self._weights.data)[place.word]
        if not pair.count and pair.slot != NONE:
            self._remove(pair.slot)
            self._release(place.pair)
        place.pair = NONE

    cdef uint32_t _new_pair(self, uint32_t left, uint32_t right) except 0 nogil:
        cdef uint32_t number = self._unused
        if number == NONE:
            number = self._pairs.size // sizeof(Pair)
            room(self._pairs, sizeof(Pair))
            self._pairs.size += sizeof(Pair)
        else:
            self._unused = self._pair(number).first
        self._pair(number)[0] = Pair(0, 0, left, right, NONE, NONE)
        append(self._new, &number, 4)
        return number

    cdef inline void _release(self, uint32_t pair) noexcept nogil:
        self._pair(pair).first, self._unused = self._unused, pair

    cdef uint32_t _add_token(self, uint32_t size) except? 0 nogil:
        cdef Token token = Token(size, NONE, NONE)
        append(self._tokens, &token, sizeof(Token))
        return self._tokens.size // sizeof(Token) - 1

    cdef int _queue_new(self) except -1 nogil:
        cdef uint32_t number
        cdef Pair *pair
        cdef size_t i
        for i in range(self._new.size // 4):
            number = (<uint32_t *>self._new.data)[i]
            pair = self._pair(number)
            self._token(pair.left).as_left = self._token(pair.right).as_right = NONE
            if pair.count:
                pair.queued = pair.count
                append(self._heap, &number, 4)
                self._settle(number, self._heap.size // 4 - 1)
            else:
                self._release(number)
        self._new.size = 0
        return 0

    cdef uint32_t _pop(self) noexcept nogil:
        cdef uint32_t top
        while self._heap.size > 4:
            top = (<uint32_t *>self._heap.data)[1]
            if self._pair(top).queued == self._pair(top).count:
                self._remove(1)
                return top
            self._pair(top).queued = self._pair(top).count
            self._settle(top, 1)
        return NONE

    cdef void _remove(self, size_t slot) noexcept nogil:
        cdef uint32_t *heap = <uint32_t *>self._heap.data
        self._pair(heap[slot]).slot = NONE
        self._heap.size -= 4
        if slot < self._heap.size // 4:
            self._settle(heap[self._heap.size // 4], slot)

    cdef void _settle(self, uint32_t pair, size_t slot) noexcept nogil:
        """Move a pair up or down the heap, from a slot that is free."""
        cdef uint32_t *heap = <uint32_t *>self._heap.data
        cdef size_t end = self._heap.size // 4, other
        while True:
            other = slot // 2
            if other == NONE or not self._precedes(pair, heap[other]):
                other = 2 * slot
                other += other + 1 < end and self._precedes(heap[other + 1], heap[other])
                if other >= end or not self._precedes(heap[other], pair):
                    break
            heap[slot] = heap[other]
            self._pair(heap[slot]).slot, slot = slot, other
        heap[slot], self._pair(pair).slot = pair, slot

    cdef inline bint _precedes(self, uint32_t one, uint32_t other) noexcept nogil:
        cdef const Pair *a = self._pair(one)
        cdef const Pair *b = self._pair(other)
        if a.queued != b.queued:
            return a.queued > b.queued
        return a.left < b.left if a.left != b.left else a.right < b.right

    cdef inline Place *_place(self, uint32_t number) noexcept nogil:
        return <Place *>self._places.data + number

    cdef inline Pair *_pair(self, uint32_t number) noexcept nogil:
        return <Pair *>self._pairs.data + number

    cdef inline Token *_token(self, uint32_t number) noexcept nogil:
        return <Token *>self._tokens.data + number
