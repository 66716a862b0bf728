"""The parser of CSV rows. `fastwc.inputs.records.csv.grammar` is the specification."""

cimport cython
from cpython.buffer cimport PyBUF_READ
from cpython.memoryview cimport PyMemoryView_FromMemory
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy

from _fastwc.inlining cimport ALWAYS_INLINE
from _fastwc.records.batch cimport ABSENT, TEXT, Batch, Value, text_from
from _fastwc.buffers cimport Buffer, View, append, room, unlikely
from _fastwc.cut.fields cimport Range, FieldList, resolve
from _fastwc.cut.marks cimport Cursor, Marks, append_part, cursor_at, next_mark, pop_mark
from _fastwc.formats.parser cimport (
    DECLINED,
    SKIPPED,
    TAKEN,
    Name,
    Names,
    Parser,
    after_bom,
    is_named,
)
from _fastwc.cut.scan cimport Kernel

cdef enum:
    RUN = 256  # the rows that `read_usual` makes room for at once
    SHORT_CELL = 32  # A copy of constant size needs no call, so shorter cells take one.


cdef struct Cell:
    size_t start, end  # without its quotes
    bint has_pairs  # whether two bytes in it may stand for one


@cython.final
cdef class CsvParser(Parser):
    """Each column of the batch is a list of cells, with `joint` between them.

    A row that may be the `header` or a fence is declined, as is one past a limit or with odd quotes.
    `row_end(block, start)` tells where such a row ends.
    """

    cdef View _delimiter, _joint
    cdef Names _header
    cdef bint _header_has_escapes, _has_backslashes, _has_comments, _has_escapes
    cdef bint _has_line_end  # whether the row has one inside quotes
    cdef size_t _doubted_width  # Unless it is 0, quoted lines of this many cells may be rows.
    cdef FieldList _ranges  # those of every column, in turn
    cdef Buffer _range_counts, _cells
    cdef size_t _count  # of the cells in the row
    cdef size_t _most_cells, _most_bytes
    cdef object _row_end
    cdef size_t _needed  # the cells that a row must have, to have every column
    cdef uint64_t _header_start, _header_mask  # the first name's first bytes, as a word

    def __cinit__(
        self,
        Kernel kernel not None,
        lists,
        dialect,
        bytes joint not None,
        header,
        size_t most_cells,
        size_t most_bytes,
        row_end,
    ):
        cdef size_t count
        cdef bytes delimiter = dialect.delimiter
        quote = b"" if dialect.quoting == "none" else b'"'
        self.stops = Marks(kernel, delimiter[:1] + quote + b"\r\n")
        self._has_backslashes = dialect.quoting == "backslash"
        self._has_comments, self._has_escapes = dialect.has_comments, dialect.has_escapes
        self._doubted_width = dialect.width if dialect.may_swallow_rows else 0
        self._delimiter, self._joint, self._header = View(delimiter), View(joint), Names(header)
        self._header_has_escapes = any([byte in b"".join(header) for byte in (b'"', b"\\")])
        self._ranges = FieldList([pair for pairs in lists for pair in pairs])
        self._range_counts, self._cells = Buffer(), Buffer()
        for count in map(len, lists):
            append(self._range_counts, &count, sizeof(count))
        self._most_cells, self._most_bytes = most_cells, most_bytes
        self._row_end = row_end
        room(self._cells, (most_cells + 1) * sizeof(Cell))
        numbers = {pairs[0][0] for pairs in lists if len(pairs) == 1 and pairs[0][0] == pairs[0][1]}
        is_plain = len(delimiter) == 1 and not (self._has_backslashes or self._header_has_escapes)
        is_plain = is_plain and not self._has_escapes
        if is_plain and len(numbers) == len(lists) and 0 < min(numbers, default=1):
            self.has_usual_loop, self._needed = True, min(max(numbers, default=1), most_cells + 1)
        name = header[0][:8] if header else b"\n"
        self._header_start = int.from_bytes(name or b"\n", "little")
        self._header_mask = int.from_bytes(b"\xff" * len(name or b"\n"), "little")

    cdef Py_ssize_t read_usual(self, size_t start) except -1 nogil:
        """Each column is one cell here, and a row is on one line and has no quote inside a cell."""
        cdef size_t count = RUN
        while count == RUN:
            count = self._read_run(self.batch, &start)
        return start

    cdef inline Py_ssize_t _read_run(self, Batch batch, size_t *position) except -1 nogil:
        cdef const uint8_t *text = self.text.data
        cdef const Range *ranges = self._ranges.items
        cdef size_t start = position[0], size = self.text.size, width = batch.width
        cdef size_t columns = self._ranges.count, rows = 0, end, column
        cdef Value *values = <Value *>room(batch.values, RUN * width * sizeof(Value))
        cdef uint32_t *positions = <uint32_t *>room(batch.positions, RUN * sizeof(uint32_t))
        cdef uint8_t delimiter = self._delimiter.data[0]
        cdef Cell *cells = <Cell *>self._cells.data
        cdef Cursor stops = cursor_at(self.marks, start)
        cdef Cell cell
        while rows < RUN and start + SHORT_CELL < size:
            end = self._split_usual(text, delimiter, &stops, start, cells)
            if not end or end + SHORT_CELL >= size or not self._is_data(text, cells[0]):
                break
            for column in range(columns):
                cell = cells[ranges[column].first - 1]
                if unlikely((text[cell.start] == b" ") | (text[cell.end - 1] == b" ")):
                    cell = _trimmed(text, cell)
                values[column] = Value(TEXT, cell.start, cell.end)
            for column in range(columns, width):
                values[column].kind = ABSENT
            positions[rows], values, rows, start = start, values + width, rows + 1, end + 1
            if text[start] == b"\n":
                start = pop_mark(&stops) + 1
        self._copy_cells(batch, values - rows * width, rows, position[0], start)
        position[0] = start
        batch.truncate(batch.count + rows)
        return rows

    cdef inline int _copy_cells(
        self, Batch batch, Value *values, size_t rows, size_t start, size_t end
    ) except -1 nogil:
        """Move the values of a run from the block to the batch. Short rows are copied whole."""
        cdef const uint8_t *text = self.text.data
        cdef size_t columns = self._ranges.count, width = batch.width, written = batch.text.size
        cdef uint8_t *out = room(batch.text, end - start + SHORT_CELL) - written
        cdef uint32_t shift = written - start
        cdef size_t row, column, size
        cdef Value *value
        if end - start <= rows * columns * SHORT_CELL // 2:
            for column in range(columns):
                for row in range(rows):
                    values[row * width + column].start += shift
                    values[row * width + column].end += shift
            return append(batch.text, text + start, end - start)
        for row in range(rows):
            for column in range(columns):
                value = values + row * width + column
                size = value.end - value.start
                if size <= SHORT_CELL:
                    memcpy(out + written, text + value.start, SHORT_CELL)
                else:
                    memcpy(out + written, text + value.start, size)
                value.start, value.end, written = written, written + size, written + size
        batch.text.size = written
        return 0

    cdef inline size_t _split_usual(
        self, const uint8_t *text, uint8_t delimiter, Cursor *stops, size_t start, Cell *cells
    ) noexcept nogil:
        """Find the cells of a usual row that has every column, and return its end. Else give 0."""
        cdef size_t at = start, count = 0, stop
        while count < self._most_cells:
            stop = pop_mark(stops)
            cells[count].start, cells[count].end = at, stop
            if text[stop] == b'"':
                if stop != at:
                    return 0
                stop = pop_mark(stops)
                while text[stop] == delimiter:
                    stop = pop_mark(stops)
                if text[stop] != b'"':
                    return 0
                cells[count].start, cells[count].end = at + 1, stop
                at, stop = stop + 1, pop_mark(stops)
                if stop != at or text[stop] == b'"':
                    return 0
            count, at = count + 1, stop + 1
            if text[stop] != delimiter:
                return stop if count >= self._needed and stop - start <= self._most_bytes else 0
        return 0

    cdef inline bint _is_data(self, const uint8_t *text, Cell first) noexcept nogil:
        """Whether a row's first cell shows that it is not empty, a comment, a fence or the header."""
        cdef uint64_t word
        memcpy(&word, text + first.start, 8)
        return (
            first.start < first.end
            and <uint8_t>word != b" " and <uint8_t>word != b"#" and word & 0xFFFFFF != 0xBFBBEF
            and word & 0xFFFFFF != 0x606060
            and word & self._header_mask != self._header_start
        )

    cdef int read(self, size_t start, Value *values) except -1 nogil:
        cdef const size_t *range_counts = <const size_t *>self._range_counts.data
        cdef const Range *ranges = self._ranges.items
        cdef size_t column, written, first = after_bom(self.text.data, start)
        if self._has_comments and self.text.data[first] == b"#":
            self.end = self.terminator_after(first)
            return SKIPPED if self.end - start <= self._most_bytes else DECLINED
        if not self._split(first) or self.end - start > self._most_bytes:
            with gil:
                self._find_end(start)
            return DECLINED
        if self._has_line_end and self._doubted_width and self._may_be_rows(start):
            return DECLINED
        if self._is_empty():
            return SKIPPED
        if self._may_be_header() or self._count == 1 and self.text.data[first] == b"`":
            return DECLINED
        for column in range(self._range_counts.size // sizeof(size_t)):
            written = self.batch.text.size
            if self._write_cells(ranges, range_counts[column]):
                if self._has_escapes:
                    _unescape(self.batch.text, written)
                values[column] = text_from(self.batch, written, TEXT)
            ranges += range_counts[column]
        return TAKEN

    cdef int _find_end(self, size_t start) except -1:
        block = PyMemoryView_FromMemory(<char *>self.text.data, self.text.size, PyBUF_READ)
        self.end = self._row_end(block, start)
        return 0

    cdef inline int _split(self, size_t at) except -1 nogil:
        """Find a row's cells and its end, if they are plain and not too many. Return whether so."""
        cdef const uint8_t *text = self.text.data
        cdef Cursor stops = cursor_at(self.marks, at)
        cdef Cell *cells = <Cell *>self._cells.data
        cdef size_t count = 0, most = self._most_cells, step = self._delimiter.size, stop
        cdef Cell *cell
        self._has_line_end = False
        while True:
            stop = pop_mark(&stops)
            cell = cells + min(count, most)  # The last one takes any that are too many.
            cell.start, cell.has_pairs = at, False
            if text[stop] == b'"' and _are_spaces(text, at, stop):
                cell.start, cell.has_pairs = stop + 1, self._has_backslashes
                cell.end = self._closing_quote(&stops, &cell.has_pairs)
                if cell.end == self.text.size:
                    return False
                stop = self._cell_end(&stops, pop_mark(&stops))
                if not _are_spaces(text, cell.end + 1, stop):
                    return False
            else:
                if text[stop] == b'"' or step > 1:
                    stop = self._cell_end(&stops, stop)
                cell.end = stop
            count += 1
            if text[stop] in b"\r\n":
                self.end, self._count = stop, count
                return count <= most
            at = stop + step

    cdef inline size_t _closing_quote(self, Cursor *stops, bint *has_pairs) noexcept nogil:
        """Return where the quote is, or the block's size if there is none."""
        cdef size_t stop = pop_mark(stops)
        while stop < self.text.size:
            if self.text.data[stop] != b'"':
                self._has_line_end |= self.text.data[stop] in b"\r\n"
            elif not (self._has_backslashes and _is_escaped(self.text.data, stop)):
                if self.text.data[stop + 1] != b'"':
                    break
                has_pairs[0] = True
                pop_mark(stops)
            stop = pop_mark(stops)
        return stop

    cdef inline size_t _cell_end(self, Cursor *stops, size_t stop) noexcept nogil:
        """Go on from a stop to a delimiter or a line end. A quote is plain here."""
        while self.text.data[stop] == b'"' or self._delimiter.size > 1 and self._is_other(stop):
            stop = pop_mark(stops)
        return stop

    cdef bint _is_other(self, size_t stop) noexcept nogil:
        """Whether a stop starts another character with the same first byte as the delimiter."""
        cdef size_t i
        if self.text.data[stop] in b"\r\n":
            return False
        for i in range(1, self._delimiter.size):
            if self.text.data[stop + i] != self._delimiter.data[i]:
                return True
        return False

    cdef bint _may_be_rows(self, size_t start) noexcept nogil:
        """Whether each line of the row that is not empty has as many cells as a row should."""
        cdef size_t at = start, cells = 1
        while at <= self.end:
            at = next_mark(self.marks, at)
            if self.text.data[at] in b"\r\n":
                if at > start and cells != self._doubted_width:
                    return False
                start, cells = at + 1, 1
            else:
                cells += self.text.data[at] != b'"'
            at += 1
        return True

    cdef inline bint _is_empty(self) noexcept nogil:
        cdef const Cell *cells = <const Cell *>self._cells.data
        cdef size_t i
        for i in range(self._count):
            if not _are_spaces(self.text.data, cells[i].start, cells[i].end):
                return False
        return True

    cdef inline bint _may_be_header(self) noexcept nogil:
        """A name with a quote or a backslash has several spellings, so any cell may be that one."""
        cdef const Cell *cells = <const Cell *>self._cells.data
        cdef size_t i
        cdef Name name
        cdef Cell cell
        if self._count != self._header.count or self._count == 1:
            return False
        for i in range(self._header.count):
            name, cell = self._header.items[i], _trimmed(self.text.data, cells[i])
            if not is_named(name, self.text.data + cell.start, cell.end - cell.start):
                if not (self._header_has_escapes and _has_escape(name)):
                    return False
        return True

    cdef inline int _write_cells(self, const Range *ranges, size_t count) except -1 nogil:
        """Return whether the row has them all."""
        cdef const Cell *cells = <const Cell *>self._cells.data
        cdef Range wanted
        cdef Cell cell
        cdef size_t n
        cdef int64_t i
        for n in range(count):
            wanted = ranges[n]
            if not resolve(&wanted, self._count):
                return False
            for i in range(wanted.first, wanted.last + 1):
                if n or i > wanted.first:
                    append(self.batch.text, self._joint.data, self._joint.size)
                cell = _trimmed(self.text.data, cells[i])
                if not cell.has_pairs:
                    append_part(self.batch.text, self.text, cell.start, cell.end)
                elif self._has_backslashes:
                    self._write_unescaped(cell)
                else:
                    self._write_unpaired(cell)
        return True

    cdef int _write_unpaired(self, Cell cell) except -1 nogil:
        cdef size_t done = cell.start, at = cell.start
        while at < cell.end:
            at = next_mark(self.marks, at)
            if at < cell.end and self.text.data[at] == b'"':
                append_part(self.batch.text, self.text, done, at)
                at = done = at + 1
            at += 1
        return append_part(self.batch.text, self.text, done, cell.end)

    cdef int _write_unescaped(self, Cell cell) except -1 nogil:
        cdef const uint8_t *text = self.text.data
        cdef size_t done = cell.start, at = cell.start
        while at < cell.end:
            if text[at] in b'"\\' and text[at + 1] in b'"\\':
                append_part(self.batch.text, self.text, done, at)
                at = done = at + 1
            at += 1
        return append_part(self.batch.text, self.text, done, cell.end)


cdef void _unescape(Buffer text, size_t start) noexcept nogil:
    """Read the escapes of a database's TSV, from `start` to the end. Any other backslash stays."""
    cdef const char *letters = b"\\'0bfnrtv"
    cdef const char *meanings = b"\\'\0\b\f\n\r\t\v"
    cdef const char *letter
    cdef uint8_t *end = text.data + text.size
    cdef uint8_t *at = <uint8_t *>memchr(text.data + start, b"\\", text.size - start)
    cdef uint8_t *out = at
    if at == NULL:
        return
    while at < end:
        out[0] = at[0]
        if at[0] == b"\\" and at + 1 < end:
            letter = <const char *>memchr(letters, at[1], 9)
            if letter != NULL:
                out[0], at = meanings[letter - letters], at + 1
        at, out = at + 1, out + 1
    text.size = out - text.data


cdef inline Cell _trimmed(const uint8_t *text, Cell cell) noexcept nogil:
    """Leave out the spaces around a cell, unless it is quoted."""
    if text[cell.end] != b'"':
        while cell.start < cell.end and text[cell.start] == b" ":
            cell.start += 1
        while cell.start < cell.end and text[cell.end - 1] == b" ":
            cell.end -= 1
    return cell


cdef inline bint _is_escaped(const uint8_t *text, size_t quote) noexcept nogil:
    """Whether an odd number of backslashes stand before a quote. The opening quote ends them."""
    cdef size_t first = quote
    while text[first - 1] == b"\\":
        first -= 1
    return (quote - first) % 2


cdef inline bint _has_escape(Name name) noexcept nogil:
    return memchr(name.data, b'"', name.size) != NULL or memchr(name.data, b"\\", name.size) != NULL


cdef inline bint _are_spaces(const uint8_t *text, size_t start, size_t end) noexcept nogil:
    while start < end and text[start] == b" ":
        start += 1
    return start == end
