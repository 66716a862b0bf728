"""Records as flat arrays. `fastwc.inputs.records.batch` is the plain twin, and the specification.

The batch owns its text, so it does not depend on the block that it was read from.
"""

from unicodedata import is_normalized, normalize

cimport cython
from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from _fastwc.buffers cimport View, unlikely
from _fastwc.rows cimport count_characters, is_utf8
from _fastwc.cut.marks cimport append_part
from _fastwc.cut.scan cimport Text
from _fastwc.cut.sink cimport BATCH, PADDING, Sink, Span
from _fastwc.measures.total cimport SUM_BYTES, Sum, add_number, sum_of

cdef enum:
    SHORT_TEXT = 256
    MOST_COMPOSED = 4096
    STRETCH = 16  # the bytes of text that have one flag


@cython.final
cdef class Batch:
    """`number` is the subclass of `bytes` that stands for a NUMBER in Python."""

    def __cinit__(self, number):
        self.values, self.items, self.text = Buffer(), Buffer(), Buffer()
        self.amounts, self.weights = Buffer(), Buffer()
        self.positions, self._selected, self._number = Buffer(), Buffer(), number

    def __len__(self):
        return self.count

    def clear(self, size_t width):
        self.truncate(0)
        self.items.size = self.text.size = self.amounts.size = self.weights.size = 0
        self.width, self.has_faults = width, False

    def add(self, uint32_t position, row):
        if len(row) > self.width:
            raise ValueError("the row has more values than the batch has columns")
        cdef Value *values = add_record(self, position)
        for column, value in enumerate(row):
            values[<size_t>column] = self._from_python(value)

    def add_empty(self, size_t count):
        cdef size_t size = count * self.width * sizeof(Value), position
        cdef uint32_t *positions = <uint32_t *>room(self.positions, count * sizeof(uint32_t))
        memset(room(self.values, size), 0, size)  # ABSENT
        for position in range(count):
            positions[position] = position
        self.truncate(self.count + count)

    def position(self, size_t record):
        _check_index(record, self.count)
        return position_of(self, record)

    def rows(self):
        return [self.row(record) for record in range(self.count)]

    def row(self, size_t record):
        _check_index(record, self.count)
        return [self.to_python(values_of(self, record)[column]) for column in range(self.width)]

    def sample(self, size_t column):
        cdef Buffer texts = Buffer(), numbers = Buffer(), out
        cdef const Value *given
        cdef size_t record, count, i
        _check_index(column, self.width)
        for record in range(self.count):
            given = elements(self, values_of(self, record) + column, &count)
            for i in range(count):
                if given[i].kind == TEXT or given[i].kind == NUMBER:
                    out = numbers if given[i].kind == NUMBER else texts
                    append(out, self.text.data + given[i].start, given[i].end - given[i].start)
                    append(out, <const char *>b"\n", 1)
        return bytes(texts), bytes(numbers)

    def total(self, size_t column):
        cdef Sum total = sum_of(0)
        cdef const Value *given
        cdef size_t record, count, i
        _check_index(column, self.width)
        for record in range(self.count):
            given = elements(self, values_of(self, record) + column, &count)
            for i in range(count):
                if given[i].kind == AMOUNT:
                    add_number(&total, amount_of(self, given[i]).number)
        return int.from_bytes((<const char *>&total)[:SUM_BYTES], "little", signed=True)

    def numbers(self, size_t record, size_t column):
        cdef size_t count, i
        _check_index(record, self.count)
        _check_index(column, self.width)
        cdef const Value *given = elements(self, values_of(self, record) + column, &count)
        return [amount_of(self, given[i]).number for i in range(count) if given[i].kind == AMOUNT]

    def misfits(self):
        cdef const Value *given
        cdef size_t value, count, i
        found = {}
        for value in range(self.count * self.width if self.has_faults else 0):
            given = elements(self, values_of(self, 0) + value, &count)
            for i in range(count):
                if given[i].kind == MISFIT:
                    place = value % self.width, self.to_python(given[i])
                    found.setdefault(value // self.width, place)
        return found

    def all_positions(self):
        return bytes(self.positions)

    def move_to(self, bytes positions not None):
        cdef uint32_t *own = <uint32_t *>self.positions.data
        cdef size_t count = len(positions) // sizeof(uint32_t), record
        for record in range(self.count):
            _check_index(own[record], count)
            own[record] = (<const uint32_t *><const char *>positions)[own[record]]

    def has(self, size_t column):
        cdef size_t record
        _check_index(column, self.width)
        for record in range(self.count):
            if values_of(self, record)[column].kind != ABSENT:
                return True
        return False

    def objects(self):
        cdef size_t record, column
        cdef Value value
        found = {}
        for record in range(self.count if self.has_faults else 0):
            for column in range(self.width):
                value = values_of(self, record)[column]
                if value.kind == OBJECT:
                    found.setdefault(record, self.to_python(value))
        return found

    def select(self, choices):
        cdef size_t width = len(choices), count = self.count, column, i
        cdef Value *selected
        if width != self.width or not _are_in_place(choices):
            self._selected.size = 0
            selected = <Value *>room(self._selected, count * width * sizeof(Value))
            self._selected.size = count * width * sizeof(Value)
            memset(selected, 0, self._selected.size)  # ABSENT
            for column, alternatives in enumerate(choices):
                for source, characters in alternatives:
                    self._choose(selected + column, width, source, characters)
            self.values.swap(self._selected)
            self.width = width
        selected = values_of(self, 0)
        for i in range(count * width):
            if unlikely(selected[i].kind == LIST) and selected[i].start == selected[i].end:
                selected[i].kind = ABSENT

    def drop(self, records):
        cdef size_t record, kept = 0
        for record in range(self.count):
            if record not in records:
                move_record(self, record, kept)
                kept += 1
        self.truncate(kept)

    def compose(self, columns, composed):
        cdef size_t column, record, first, i
        cdef Value *value
        cdef Value item
        cdef Buffer flags = Buffer()
        if not columns or not _flag_stretches(self.text, flags):
            return
        for column in columns:
            _check_index(column, self.width)
            for record in range(self.count):
                value = values_of(self, record) + column
                if value.kind == LIST:  # It gets new items, since other columns may share it.
                    first = item_count(self)
                    for i in range(value.start, value.end):
                        item = (<const Value *>self.items.data)[i]
                        _compose(self, &item, composed)
                        append(self.items, &item, sizeof(Value))
                    value.start, value.end = first, item_count(self)
                elif value.kind == TEXT and _is_flagged(flags.data, value[0]):
                    _compose(self, value, composed)

    def repeat(self, records):
        cdef View numbers = View(records)
        cdef Buffer positions = Buffer()
        cdef size_t count = numbers.size // sizeof(int64_t), record, i
        self._selected.size = 0
        for i in range(count):
            record = (<const int64_t *>numbers.data)[i]
            _check_index(record, self.count)
            append(self._selected, values_of(self, record), self.width * sizeof(Value))
            append(positions, self.positions.data + record * sizeof(uint32_t), sizeof(uint32_t))
        self.values.swap(self._selected)
        self.positions, self.count = positions, count

    def drop_repeats(self, size_t column):
        cdef const uint8_t *text = self.text.data
        cdef size_t record, kept = 0
        cdef Value value, last
        _check_index(column, self.width)
        for record in range(self.count):
            value = values_of(self, record)[column]
            if kept and position_of(self, record) == position_of(self, kept - 1):
                last = values_of(self, kept - 1)[column]
                if (
                    value.kind in (TEXT, NUMBER) and value.kind == last.kind
                    and value.end - value.start == last.end - last.start
                    and not memcmp(text + value.start, text + last.start, last.end - last.start)
                ):
                    continue
            move_record(self, record, kept)
            kept += 1
        self.truncate(kept)

    def lines(self, column=None):
        cdef Buffer out = Buffer()
        cdef size_t first = column or 0, step = 1 if column is None else self.width
        cdef size_t value = first, count, i
        cdef const Value *given
        cdef Text text
        if column is not None:
            _check_index(first, self.width)
        with nogil:
            room(self.text, 0)
            room(out, self.text.size + self.count * self.width)
            text = Text(self.text.data, self.text.size, self.text.capacity)
            while value < self.count * self.width:
                given = elements(self, values_of(self, 0) + value, &count)
                for i in range(count):
                    append_part(out, text, given[i].start, given[i].end)
                    out.data[out.size] = b"\n"  # `append_part` leaves room.
                    out.size += 1
                value += step
        return memoryview(out)

    def line_ends(self):
        cdef Buffer ends = Buffer()
        cdef const Value *given
        cdef size_t record, column, count, i
        cdef uint32_t end = 0
        for record in range(self.count):
            for column in range(self.width):
                given = elements(self, values_of(self, record) + column, &count)
                for i in range(count):
                    end += given[i].end - given[i].start + 1
            append(ends, &end, 4)
        return memoryview(ends).cast("I")

    def give(self, size_t column, Sink sink not None):
        """Give the sink each value of a column, whole."""
        cdef Span spans[BATCH]
        cdef const Value *given
        cdef size_t record, held = 0, count, i
        _check_index(column, self.width)
        if self.weights.size:
            return _give_weighted(self, column, sink)
        with nogil:
            room(self.text, PADDING)
            for record in range(self.count):
                given = elements(self, values_of(self, record) + column, &count)
                for i in range(count):
                    spans[held].start, spans[held].end = given[i].start, given[i].end
                    held += 1
                    if held == BATCH:
                        sink.take(self.text.data, spans, held)
                        held = 0
            sink.take(self.text.data, spans, held)

    cdef void truncate(self, size_t count) noexcept nogil:
        self.count = count
        self.values.size = count * self.width * sizeof(Value)
        self.positions.size = count * sizeof(uint32_t)

    cdef int _choose(self, Value *to, size_t to_width, size_t column, characters) except -1:
        """Fill in a new column, where it is absent, from one of the batch's."""
        cdef const Value *source = values_of(self, 0) + column
        cdef size_t width = self.width, _
        cdef Py_ssize_t start = 0, stop = PY_SSIZE_T_MAX
        cdef bint slices = characters is not None
        _check_index(column, width)
        if slices:
            start, stop = characters[0] or 0, stop if characters[1] is None else characters[1]
        for _ in range(self.count):
            if to.kind == ABSENT:
                to[0] = source[0]
                if slices:
                    self._slice(to, start, stop)
            to, source = to + to_width, source + width
        return 0

    cdef Value _from_python(self, value) except *:
        cdef size_t start = self.text.size
        cdef Kind kind = NUMBER if isinstance(value, self._number) else TEXT
        cdef Value item
        if value is None:
            return Value(ABSENT, 0, 0)
        if isinstance(value, list):
            start = item_count(self)
            for element in value:
                item = self._from_python(element)
                append(self.items, &item, sizeof(Value))
            return Value(LIST, start, item_count(self))
        if isinstance(value, dict):
            kind, value, self.has_faults = OBJECT, next(iter(value)), True
        append(self.text, <const char *>value, len(value))
        return text_from(self, start, kind)

    cdef object to_python(self, Value value):
        cdef const Value *items = <const Value *>self.items.data
        cdef size_t i
        if value.kind == ABSENT:
            return None
        if value.kind == AMOUNT:
            return self.to_python(amount_of(self, value).source)
        if value.kind == LIST:
            return [self.to_python(items[i]) for i in range(value.start, value.end)]
        text = self.text.data[value.start : value.end]
        if value.kind == OBJECT:
            return {text: None}
        return self._number(text) if value.kind == NUMBER else text

    cdef int _slice(self, Value *value, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
        """Keep some characters of a value. A list gets new items: other columns may share it."""
        cdef size_t first = item_count(self), size = value.end - value.start, i
        cdef const uint8_t *text
        cdef Value item
        if value.kind == LIST:
            for i in range(value.start, value.end):
                item = (<const Value *>self.items.data)[i]
                self._slice(&item, start, stop)
                append(self.items, &item, sizeof(Value))
            value.start, value.end = first, item_count(self)
        elif value.kind == TEXT or value.kind == NUMBER:
            text = self.text.data + value.start
            value.kind = TEXT
            value.end = value.start + _offset(text, size, stop)
            value.start = min(value.start + _offset(text, size, start), value.end)
        return 0


cdef _give_weighted(Batch batch, size_t column, Sink sink):
    cdef Span spans[BATCH]
    cdef int64_t counts[BATCH]
    cdef size_t record, held = 0
    cdef Value value
    if batch.weights.size != batch.count * sizeof(int64_t):
        raise ValueError("the batch has other records than were weighed")
    with nogil:
        room(batch.text, PADDING)
        for record in range(batch.count):
            value = values_of(batch, record)[column]
            spans[held] = Span(value.start, value.end)
            counts[held] = (<const int64_t *>batch.weights.data)[record]
            held += value.kind != ABSENT
            if held == BATCH:
                sink.take_counted(batch.text.data, spans, counts, held)
                held = 0
        sink.take_counted(batch.text.data, spans, counts, held)


cdef bint _are_in_place(choices) except -1:
    for column, alternatives in enumerate(choices):
        if len(alternatives) != 1 or alternatives[0] != (column, None):
            return False
    return True


cdef inline uint8_t _may_change(uint8_t byte) noexcept nogil:
    """Whether NFC may change a text that has this byte.

    It leaves all before U+0300, U+0400 to U+047F and U+4000 to U+9FFF: most Cyrillic and Chinese.
    """
    return (byte >= 0xCC) & (<uint8_t>(byte - 0xD0) > 1) & (<uint8_t>(byte - 0xE4) > 5)


cdef bint _flag_stretches(Buffer text, Buffer flags) except -1 nogil:
    """Flag each stretch of a text that NFC may change, and return whether there is any."""
    cdef size_t count = text.size // STRETCH + 1, stretch, i
    cdef uint8_t *flagged = room(flags, count + 1)
    cdef uint8_t changes[STRETCH]
    cdef uint64_t words[2]
    cdef uint8_t any_flag = 0
    cdef const uint8_t *data = <uint8_t *>memset(room(text, STRETCH), 0, STRETCH) - text.size
    for stretch in range(count):
        for i in range(STRETCH):
            changes[i] = _may_change(data[stretch * STRETCH + i])
        memcpy(words, changes, STRETCH)
        flagged[stretch] = words[0] | words[1] != 0
        any_flag |= flagged[stretch]
    return any_flag


cdef inline bint _is_flagged(const uint8_t *flags, Value value) noexcept nogil:
    cdef size_t first = value.start // STRETCH, last = value.end // STRETCH
    return flags[first] | flags[last] | (last - first > 1)


cdef inline int _compose(Batch batch, Value *value, composed) except -1:
    cdef const uint8_t *text = batch.text.data
    cdef size_t start = batch.text.size, at
    cdef bytes old, new
    for at in range(value.start, value.end):
        if _may_change(text[at]):
            old = text[value.start : value.end]
            new = composed.get(old) or _composed(old, composed)
            if new != old:
                append(batch.text, <const char *>new, len(new))
                value[0] = text_from(batch, start, TEXT)
            break
    return 0


cdef bytes _composed(bytes value, composed):
    """Only a long text is left to `composed`, which guards against long runs of marks."""
    text = value.decode("utf-8", "surrogateescape")
    if len(value) > SHORT_TEXT:
        return value if is_normalized("NFC", text) else composed[value]
    if len(composed) >= MOST_COMPOSED:
        composed.clear()
    composed[value] = normalize("NFC", text).encode("utf-8", "surrogateescape")
    return composed[value]


cdef int _check_index(size_t index, size_t count) except -1:
    if index >= count:
        raise IndexError(index)
    return 0


cdef size_t _offset(const uint8_t *text, size_t size, Py_ssize_t index) noexcept nogil:
    """Return where a character starts. As in a Python slice, any index is in range."""
    cdef size_t at = 0
    if index >= <Py_ssize_t>size:
        return size
    if index < 0:
        index += count_characters(text, size)
    while index > 0 and at < size:
        at += _character_size(text + at, size - at)
        index -= 1
    return at


cdef inline size_t _character_size(const uint8_t *text, size_t left) noexcept nogil:
    """A stray byte is a character by itself."""
    if text[0] < 0xC2:
        return 1
    cdef size_t size = 2 + (text[0] >= 0xE0) + (text[0] >= 0xF0)
    return size if size <= left and is_utf8(text, size) else 1
