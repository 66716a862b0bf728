"""What the forms of values share."""

cimport cython
from libc.string cimport memchr, strcmp

from _fastwc.buffers cimport View, append
from _fastwc.records.decimals cimport EXACT

cdef const char *ABSENT[9]
ABSENT[:] = [b"", b"-", b"na", b"n/a", b"#n/a", b"nan", b"null", b"none", b"\\n"]


cdef class Form:
    """One way to write values."""

    def __cinit__(self, *arguments):
        self.plain = Buffer()

    def scaled(self, bytes text not None):
        """Return a text's value times 10**18 and whether that is exact, or None if it has none."""
        cdef Decimal number = 0
        cdef int precision = self.read(text, len(text), &number)
        return None if precision == NOT_A_NUMBER else (number, precision == EXACT)

    cdef int read(self, const uint8_t *text, size_t size, Decimal *number) except -1 nogil:
        """Return a Precision, and set `number` if that is EXACT or ROUNDED."""
        return NOT_A_NUMBER


@cython.final
cdef class Forms:
    """Some forms, which are tried in turn."""

    def __cinit__(self, forms):
        cdef void *pointer
        self._owners, self._buffer = list(forms), Buffer()
        for form in self._owners:
            pointer = <void *><Form?>form
            append(self._buffer, &pointer, sizeof(pointer))
        self.items, self.count = <void **>self._buffer.data, len(self._owners)

    def misfits(self, lines):
        """Count the lines that are neither absent nor in any of the forms. Each has a line feed."""
        cdef View view = View(lines)
        cdef const uint8_t *at = view.data
        cdef const uint8_t *end
        cdef size_t count = 0
        cdef Decimal number
        while at < view.data + view.size:
            end = <const uint8_t *>memchr(at, b"\n", view.data + view.size - at)
            if not end:
                break
            count += not read_by_any(self, at, end - at, &number) and not is_absent(at, end - at)
            at = end + 1
        return count


cdef bint is_absent(const uint8_t *text, size_t size) noexcept nogil:
    cdef Cursor cursor = without_spaces(text, size)
    cdef char word[5]
    cdef size_t i
    size = cursor.end - cursor.at
    if size > 4:
        return False
    for i in range(size):
        word[i] = lower(cursor.at[i]) or 1
    word[size] = 0
    for i in range(9):
        if word[0] == ABSENT[i][0] and strcmp(word, ABSENT[i]) == 0:
            return True
    return False
