"""All the numbers of one key, for a measure that no state of fixed size can serve.

They travel in the key's rows as *entries*. The table that finishes a key holds its numbers if they
fit in its memory, and else reads them again for each pass that the measure makes.
"""

cimport cython

from _fastwc.buffers cimport View
from _fastwc.measures.total cimport DoubleWord

cdef enum:
    BUCKET_BITS = 12


cdef class Numbers:
    cdef void hold(self, Decimal *numbers, size_t length) noexcept:
        self.block, self.length, self._selected, self._is_read = numbers, length, 0, False

    cdef Py_ssize_t next_block(self) except -1:
        """Point `block` at some more of them, and return how many. After 0, a new pass begins."""
        self._is_read = not self._is_read
        return self.length if self._is_read else 0

    cdef Decimal select(self, size_t rank) except? -1:
        """Return the number that so many others come before. Ascending ranks cost the least."""
        cdef size_t low = self._selected if rank >= self._selected else 0, high = self.length, below
        cdef Decimal pivot
        self._selected = rank
        while high - low > 1:
            self._random = self._random * 6364136223846793005ULL + 1442695040888963407ULL
            pivot = self.block[low + (<DoubleWord>self._random * (high - low) >> 64)]
            below = low + _partition(self.block + low, high - low, pivot)
            if rank < below:
                high = below
            elif below > low:
                low = below
            else:  # The pivot is the least, so this moves its equals to the front.
                low += _partition(self.block + low, high - low, pivot + 1)
                if rank < low:
                    break
        return self.block[rank]


cdef inline size_t _partition(Decimal *numbers, size_t length, Decimal pivot) noexcept:
    """Move those below the pivot to the front, with no branch, and return how many they are."""
    cdef size_t below = 0, i
    cdef Decimal number
    for i in range(length):
        number = numbers[i]
        numbers[i] = numbers[below]
        numbers[below] = number
        below += number < pivot
    return below


cdef struct Bucket:
    Decimal least, most
    size_t count


@cython.final
cdef class StreamedNumbers(Numbers):
    """`blocks()` yields the numbers as buffers of decimals, as often as it is called."""

    cdef object _blocks, _pass
    cdef View _view
    cdef Bucket _whole

    def __init__(self, blocks):
        cdef Py_ssize_t length, i
        self._blocks = blocks
        while length := self.next_block():
            for i in range(length):
                _put(&self._whole, self.block[i])
        self.length = self._whole.count

    cdef Py_ssize_t next_block(self) except -1:
        if self._pass is None:
            self._pass = filter(len, self._blocks())
        for block in self._pass:
            self._view = View(block)
            self.block = <Decimal *>self._view.data
            return self._view.size // sizeof(Decimal)
        self._pass = None
        return 0

    cdef Decimal select(self, size_t rank) except? -1:
        """Each pass divides the range that holds the answer into buckets, and keeps one."""
        cdef Buffer memory = Buffer()
        cdef Bucket kept = self._whole
        cdef Bucket *buckets
        cdef DoubleWord span, distance
        cdef Py_ssize_t length, i
        cdef int shift
        while kept.least != kept.most:
            memory.reset_to_zeros(sizeof(Bucket) << BUCKET_BITS)
            buckets, shift = <Bucket *>memory.data, 0
            span = <DoubleWord>kept.most - <DoubleWord>kept.least
            while span >> shift >> BUCKET_BITS:
                shift += 1
            while length := self.next_block():
                for i in range(length):
                    distance = <DoubleWord>self.block[i] - <DoubleWord>kept.least
                    if distance <= span:
                        _put(buckets + <size_t>(distance >> shift), self.block[i])
            while rank >= buckets.count:
                rank -= buckets.count
                buckets += 1
            kept = buckets[0]
        return kept.least


cdef inline void _put(Bucket *bucket, Decimal number) noexcept:
    if not bucket.count or number < bucket.least:
        bucket.least = number
    if not bucket.count or number > bucket.most:
        bucket.most = number
    bucket.count += 1
