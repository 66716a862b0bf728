"""A finder at work on records: `--parse` makes them of lines, and `~` tests their values.

Each line or value is searched as a text of its own.
"""

cimport cython
from libc.stdint cimport uint8_t

from _fastwc.inlining cimport ALWAYS_INLINE
from _fastwc.buffers cimport Buffer, append_number, room
from _fastwc.cut.marks cimport append_part
from _fastwc.cut.scan cimport Text, part_of
from _fastwc.cut.sink cimport BATCH, Span
from _fastwc.records.batch cimport (
    OBJECT, TEXT, Batch, Value, add_record, elements, move_record, text_from, values_of,
)
from _fastwc.regex.finder cimport Finder
from _fastwc.regex.subject cimport Subject, original_offset
from _fastwc.rows cimport count_characters


def parse_lines(
    Subject subject not None, Finder finder not None, Finder screen, spans, Batch batch not None
):
    """Add a record for each line with a match. Return how many other lines are not blank.

    `spans` has the place in a match of each column. If there is a `screen`, only the lines in
    which it finds something are searched.
    """
    cdef Text text = subject.searched
    cdef Buffer places = Buffer()
    cdef Span match[BATCH]
    cdef Span phrase
    cdef size_t start = 0, end, needed = 0, unmatched = 0
    cdef bint is_screened = screen is not None
    if len(spans) > batch.width or max(spans, default=0) >= finder.width:
        raise ValueError("the groups do not fit the batch or the finder")
    for place in spans:
        append_number(places, place)
    with nogil:
        while start < text.size:
            end = finder.kernel.find_either(text, start, b"\n", b"\r")
            if is_screened and needed <= start:
                needed = phrase.start + 1 if screen.find(text, start, &phrase) else text.size + 1
            if start < end and needed <= end and finder.find(part_of(text, start, end), 0, match):
                _add_groups(subject, finder, start, match, places, batch)
            else:
                unmatched += not _is_blank(subject, start, end)
            start = end + 1
    return unmatched


cdef inline int _add_groups(
    Subject subject, Finder finder, size_t line, const Span *match, Buffer places, Batch batch
) except -1 nogil:
    cdef Value *values = add_record(batch, original_offset(subject, line))
    cdef size_t column, place, written, start, end
    for column in range(places.size // sizeof(size_t)):
        place, written = (<const size_t *>places.data)[column], batch.text.size
        if finder.has_group(place):
            start = original_offset(subject, line + match[place].start)
            end = original_offset(subject, line + match[place].end)
            append_part(batch.text, subject.original, start, end)
            values[column] = text_from(batch, written, TEXT)
    return 0


cdef inline bint _is_blank(Subject subject, size_t start, size_t end) noexcept nogil:
    cdef size_t at
    for at in range(original_offset(subject, start), original_offset(subject, end)):
        if subject.original.data[at] not in b" \t\v\f":
            return False
    return True


@cython.final
cdef class ValueSearch:
    """Keeps the records that have a match in some column, or if `is_negated` those with none."""

    cdef bint _is_negated
    cdef Buffer _passes

    def __cinit__(self, bint is_negated):
        self._is_negated, self._passes = is_negated, Buffer()

    def keep(self, Batch batch not None, size_t column, Subject subject, Finder finder not None):
        """The subject is made of the column's `lines`. If the finder raises, no record is lost."""
        cdef Text text = subject.searched
        cdef uint8_t *passes = room(self._passes, batch.count)
        cdef Span match[BATCH]
        cdef const Value *given
        cdef size_t start = 0, kept = 0, record, count, size, i
        cdef bint is_found
        if column >= batch.width:
            raise IndexError(column)
        with nogil:
            for record in range(batch.count):
                given, is_found = elements(batch, values_of(batch, record) + column, &count), False
                for i in range(count):
                    size = given[i].end - given[i].start
                    if subject.extra_bytes != NULL:
                        size = count_characters(batch.text.data + given[i].start, size)
                    if start + size >= text.size:
                        raise ValueError("the subject is not made of this column")
                    is_found = is_found or finder.find(part_of(text, start, start + size), 0, match)
                    start += size + 1
                passes[record] = is_found != self._is_negated or count and given.kind == OBJECT
            for record in range(batch.count):
                move_record(batch, record, kept)
                kept += passes[record]
            batch.truncate(kept)
