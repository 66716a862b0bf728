"""Rank order for a whole vocabulary: a radix sort for each piece, and a merge of the pieces."""

from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy, memset

from fastwc._native.buffers cimport Buffer, append, prefetch, room
from fastwc._native.rows cimport (
    Columns, Row, Rows, RowWriter, gather, ranks_before, row_at, write_row,
)


cdef extern from * nogil:
    ctypedef uint64_t uint128_t "__uint128_t"
    int leading_zeros "__builtin_clzll"(uint64_t)
    uint64_t swap_bytes "__builtin_bswap64"(uint64_t)


cdef enum:
    FEW = 40  # Insertion sort takes over here.
    STEP = 7  # bytes of a token in one key


cdef struct Item:
    size_t index
    uint64_t key


cdef struct Tie:  # Items that are in place as a group, but not yet among themselves.
    size_t start, length
    size_t depth  # how many bytes of their tokens have been in their keys


def rank(rows, int64_t min_count=1):
    """Return the rows with at least `min_count`, in rank order. Their tokens must be distinct."""
    cdef Rows held = Rows(rows)
    cdef const Columns *columns = &held.columns
    cdef Buffer memory = Buffer(), ties = Buffer()
    cdef Item *items = <Item *>room(memory, 2 * columns.length * sizeof(Item))
    cdef Tie tie = Tie(0, 0, 0)
    cdef size_t length = 0, i
    with nogil:
        for i in range(columns.length):
            items[length].index, items[length].key = i, _key_of_count(columns.counts[i])
            length += columns.counts[i] >= min_count
        tie.length = length
        append(ties, &tie, sizeof(Tie))
        while ties.size:  # A stack, not recursion: tokens can share millions of bytes.
            ties.size -= sizeof(Tie)
            memcpy(&tie, ties.data + ties.size, sizeof(Tie))
            _break_tie(columns, items, items + length, tie, ties)
    return gather(columns, &items.index, length, sizeof(Item) // sizeof(size_t))


cdef int _break_tie(
    const Columns *columns, Item *items, Item *spare, Tie tie, Buffer ties
) except -1 nogil:
    """Bucket by the first byte in which the keys differ, or else move on to the next keys."""
    cdef uint64_t difference = 0
    cdef size_t ends[256]
    cdef size_t i, start = 0
    cdef Tie bucket = tie
    items += tie.start
    for i in range(tie.length):
        difference |= items[i].key ^ items[0].key
    if not difference and tie.length > 1 and (tie.depth == 0 or items[0].key & 0xFF > STEP):
        for i in range(min(tie.length, 16)):
            prefetch(columns.data + columns.offsets[items[i].index] + tie.depth)
        for i in range(tie.length):
            if i + 32 < tie.length:
                prefetch(&columns.offsets[items[i + 32].index])
            if i + 16 < tie.length:
                prefetch(columns.data + columns.offsets[items[i + 16].index] + tie.depth)
            items[i].key = _key_at(row_at(columns, items[i].index), tie.depth)
        tie.depth += STEP
        return append(ties, &tie, sizeof(Tie))
    if not difference:
        return 0
    if tie.length <= FEW:
        _insertion_sort(items, tie.length)
        for i in range(1, tie.length + 1):
            if i == tie.length or items[i].key != items[start].key:
                bucket.start, bucket.length, start = tie.start + start, i - start, i
                if bucket.length > 1:
                    append(ties, &bucket, sizeof(Tie))
        return 0

    cdef int shift = max(56 - leading_zeros(difference), 0)
    memset(ends, 0, sizeof(ends))
    for i in range(tie.length):
        ends[items[i].key >> shift & 0xFF] += 1
    for i in range(256):
        bucket.start, bucket.length = tie.start + start, ends[i]
        if bucket.length > 1:
            append(ties, &bucket, sizeof(Tie))
        ends[i] = start
        start += bucket.length
    for i in range(tie.length):
        spare[ends[items[i].key >> shift & 0xFF]] = items[i]
        ends[items[i].key >> shift & 0xFF] += 1
    memcpy(items, spare, tie.length * sizeof(Item))
    return 0


cdef inline uint64_t _key_of_count(uint64_t count) noexcept nogil:
    """Most counts are small. Those differ in the first byte, so one pass sorts them."""
    return ~(count << 56 if count < 128 else count | <uint64_t>1 << 63)


cdef inline uint64_t _key_at(Row row, size_t depth) noexcept nogil:
    """STEP bytes of a token, then how many it had left, so that `a` comes before `a\\0`."""
    cdef size_t left = row.size - depth, i
    cdef uint64_t key = 0
    if left > STEP:
        memcpy(&key, row.token + depth, 8)
        return swap_bytes(key) | 0xFF
    for i in range(left):
        key |= <uint64_t>row.token[depth + i] << (56 - 8 * i)
    return key | left


cdef void _insertion_sort(Item *items, size_t length) noexcept nogil:
    cdef size_t i, at
    cdef Item item
    for i in range(1, length):
        item, at = items[i], i
        while at and item.key < items[at - 1].key:
            items[at] = items[at - 1]
            at -= 1
        items[at] = item


cdef struct Cursor:
    Columns columns
    size_t index
    Row row  # the one at `index`; past the end its count is 0, which loses to every real row
    uint64_t first_key, second_key  # Rivals are near in rank, so one key would often tie.


cdef class Merger:
    """Merges ranked runs, whose tokens are all distinct, with a tournament of losers.

    Node n has the children 2n and 2n + 1, and holds the run that lost there. The runs themselves
    are the nodes from `_ways` on, and node 0 holds the winner.
    """

    cdef list _runs
    cdef Buffer _memory
    cdef Cursor *_cursors
    cdef size_t *_losers
    cdef size_t _ways

    def __cinit__(self, runs):
        self._runs = [Rows(run) for run in runs] or [Rows((b"", bytes(8), b""))]
        self._ways = len(self._runs)
        self._memory = Buffer()
        self._memory.reset_to_zeros(self._ways * (sizeof(Cursor) + sizeof(size_t)))
        self._cursors = <Cursor *>self._memory.data
        self._losers = <size_t *>(self._cursors + self._ways)
        for way, run in enumerate(self._runs):
            self._cursors[way].columns = (<Rows>run).columns
            _load(&self._cursors[way])
        self._losers[0] = self._play(1)

    cdef size_t _play(self, size_t node) noexcept:
        if node >= self._ways:
            return node - self._ways
        cdef size_t winner = self._play(2 * node), loser = self._play(2 * node + 1)
        if _beats(&self._cursors[loser], &self._cursors[winner]):
            winner, loser = loser, winner
        self._losers[node] = loser
        return winner

    def take(self, size_t most_rows, size_t most_bytes):
        """Return the next rows, stopping at either limit. There are none at the end."""
        cdef RowWriter writer = RowWriter()
        cdef Cursor *cursors = self._cursors
        cdef size_t *losers = self._losers
        cdef size_t winner = losers[0], node, rival, swap
        with nogil:
            while most_rows and writer.data.size < most_bytes and cursors[winner].row.count:
                write_row(writer, cursors[winner].row)
                most_rows -= 1
                cursors[winner].index += 1
                _load(&cursors[winner])
                node = (winner + self._ways) // 2
                while node:
                    rival = losers[node]
                    swap = (winner ^ rival) * _beats(&cursors[rival], &cursors[winner])
                    winner ^= swap
                    losers[node] ^= swap
                    node //= 2
                losers[0] = winner
        return writer.finish()


cdef inline void _load(Cursor *cursor) noexcept nogil:
    if cursor.index < cursor.columns.length:
        cursor.row = row_at(&cursor.columns, cursor.index)
        cursor.first_key = _key_at(cursor.row, 0)
        cursor.second_key = _key_at(cursor.row, STEP) if cursor.row.size > STEP else 0
        prefetch(cursor.row.token + 256)
        prefetch(&cursor.columns.counts[cursor.index] + 16)
        prefetch(&cursor.columns.offsets[cursor.index] + 16)
    else:
        cursor.row.count = cursor.row.size = cursor.first_key = cursor.second_key = 0


cdef inline bint _beats(const Cursor *a, const Cursor *b) noexcept nogil:
    if a.row.count != b.row.count:
        return a.row.count > b.row.count
    cdef uint128_t a_keys = <uint128_t>a.first_key << 64 | a.second_key
    cdef uint128_t b_keys = <uint128_t>b.first_key << 64 | b.second_key
    if a_keys != b_keys:
        return a_keys < b_keys
    return a.row.count and ranks_before(a.row, b.row)
