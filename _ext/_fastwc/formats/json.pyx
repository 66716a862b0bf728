"""The parser of JSON records. It checks all of a record, and copies only the values wanted.

Each method that reads a piece of JSON returns the offset after it, or 0 to decline the record.
"""

cimport cython
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memset

from _fastwc.records.batch cimport (
    ABSENT, LIST, NUMBER, TEXT, Value, add_record, item_count, text_from, values_of,
)
from _fastwc.buffers cimport Buffer, append, room
from _fastwc.formats.escapes cimport append_unescaped, escape_size
from _fastwc.cut.marks cimport Marks, next_mark
from _fastwc.formats.parser cimport DECLINED, SKIPPED, TAKEN, Names, Parser, is_named, take_text
from _fastwc.cut.scan cimport Kernel

cdef enum:
    DEEPEST = 64
    MOST_DIGITS = 640  # Python may be set to refuse an integer of more.
    NO_COLUMN = -1


# A place in a record that some column's name leads to, or through.
cdef struct Node:
    Py_ssize_t column
    Py_ssize_t verbatim  # the column that takes its value as JSON text
    bint unnests, gives_records  # whether a list here gives rows, and whether each is a record
    uint64_t reaches  # a bit for each column at or below it, modulo 64
    size_t first_key, end_key  # the keys that lead on from it
    uint64_t key_sizes  # a bit for the size of each of those, modulo 64


cdef struct Item:
    size_t column
    Value value


@cython.final
cdef class JsonParser(Parser):
    """`nodes` has `(column, verbatim column, gives records, columns reached, {key: node})`.

    The record's own place is first. Records end at `separator` if there is one, and may then hold
    line ends. `origin` is the column of `binding.ORIGIN`, if there is one.
    """

    cdef Buffer _nodes, _targets  # `_targets` has the number of the node that each key leads to.
    cdef Names _keys
    cdef Buffer _items, _key
    cdef Value *_values
    cdef Buffer _elements  # a row of values for each element of the list that is unnested
    cdef const Node *_unnested  # where the record has that list
    cdef Py_ssize_t _origin
    cdef bint _spans_lines, _has_lists, _is_journal

    def __cinit__(
        self, Kernel kernel not None, nodes, bytes separator not None, origin, bint is_journal
    ):
        cdef Node node
        cdef size_t target
        self.stops = Marks(kernel, b'"\\', controls=True)
        if separator:
            self.terminators[0] = self.terminators[1] = separator[0]
            self._spans_lines = True
        self._nodes, self._targets, self._items, self._key = Buffer(), Buffer(), Buffer(), Buffer()
        self._elements, self._origin = Buffer(), NO_COLUMN if origin is None else origin
        self._is_journal, keys = is_journal, []
        for column, verbatim, gives_records, reached, edges in nodes:
            node.column = NO_COLUMN if column is None else column
            node.verbatim = NO_COLUMN if verbatim is None else verbatim
            node.unnests, node.gives_records = gives_records is not None, bool(gives_records)
            node.reaches, node.key_sizes = _bits(reached), _bits(map(len, edges))
            node.first_key, node.end_key = len(keys), len(keys) + len(edges)
            append(self._nodes, &node, sizeof(Node))
            for key, target in edges.items():
                keys.append(key)
                append(self._targets, &target, sizeof(target))
        self._keys = Names(keys)

    cdef int read(self, size_t start, Value *values) except -1 nogil:
        cdef const Node *root = <const Node *>self._nodes.data
        cdef size_t first = self._after_spaces(start), at
        if self._is_end(first):
            self.end = first
            return SKIPPED
        self._values, self._items.size, self._has_lists = values, 0, False
        self._unnested = NULL
        if self.text.data[first] == b"{":
            at = self._object(first, root, 0, False)
            self.end = self._after_spaces(at)
            if at and self._is_end(self.end):
                if self._has_lists:
                    self._gather_lists(0)
                if root.verbatim != NO_COLUMN:
                    take_text(self, first, at, values + root.verbatim)
                if self._unnested:
                    self._add_elements(start)
                return TAKEN
        self.end = self.terminator_after(start)
        return DECLINED

    cdef inline bint _is_end(self, size_t at) noexcept nogil:
        return self.text.data[at] in (self.terminators[0], self.terminators[1])

    cdef inline size_t _after_spaces(self, size_t at) noexcept nogil:
        cdef const uint8_t *text = self.text.data
        while text[at] <= b" ":
            if not (text[at] in b" \t" or self._spans_lines and text[at] in b"\r\n"):
                break
            at += 1
        return at

    cdef Py_ssize_t _object(
        self, size_t at, const Node *node, int depth, bint listed
    ) except -1 nogil:
        """`node` is NULL where nothing is wanted. `listed` says that the object is in a list."""
        cdef const uint8_t *text = self.text.data
        cdef const Node *child = NULL
        cdef uint64_t reached = 0
        cdef size_t key, value
        cdef bint escaped
        at = self._after_spaces(at + 1)
        if text[at] == b"}":
            return at + 1
        while text[at] == b'"':
            key, at = at + 1, self._string(at, &escaped)
            if not at:
                return 0
            if node:
                if not escaped:
                    child = self._follow(node, text + key, at - 1 - key)
                else:
                    self._key.size = 0
                    if not append_unescaped(self._key, text + key, at - 1 - key):
                        return 0
                    child = self._follow(node, self._key.data, self._key.size)
                if child:
                    if child.reaches & reached:  # Two keys may give the same column.
                        return 0
                    reached |= child.reaches
            at = self._after_spaces(at)
            if text[at] != b":":
                return 0
            value = at = self._after_spaces(at + 1)
            if text[at] in b"{[":
                at = self._container(at, child, depth, listed)
            else:
                at = self._scalar(at, child, listed)
            if not at:
                return 0
            if child and child.verbatim != NO_COLUMN:
                if listed or self._unnested and self._values != self._record():
                    return 0
                take_text(self, value, at, self._values + child.verbatim)
            at = self._after_spaces(at)
            if text[at] != b",":
                return at + 1 if text[at] == b"}" else 0
            at = self._after_spaces(at + 1)
        return 0

    cdef Py_ssize_t _array(self, size_t at, const Node *node, int depth) except -1 nogil:
        at = self._after_spaces(at + 1)
        if self.text.data[at] == b"]":
            return at + 1
        while True:
            if self.text.data[at] in b"{[":
                at = self._container(at, node, depth, True)
            else:
                at = self._scalar(at, node, True)
            if not at:
                return 0
            at = self._after_spaces(at)
            if self.text.data[at] != b",":
                return at + 1 if self.text.data[at] == b"]" else 0
            at = self._after_spaces(at + 1)

    cdef Py_ssize_t _unnest(self, size_t at, const Node *node, int depth) except -1 nogil:
        """Read each object of a list into a row of its own."""
        cdef size_t row_size = self.batch.width * sizeof(Value), first_item = self._items.size
        self._unnested, self._elements.size = node, 0
        at = self._after_spaces(at + 1)
        if self.text.data[at] == b"]":
            return at + 1
        while self.text.data[at] == b"{":
            self._values = <Value *>memset(room(self._elements, row_size), 0, row_size)  # ABSENT
            self._elements.size += row_size
            at = self._object(at, node, depth, False)
            if not at:
                return 0
            if self._has_lists:
                self._gather_lists(first_item // sizeof(Item))
            self._values, self._items.size = self._record(), first_item
            at = self._after_spaces(at)
            if self.text.data[at] != b",":
                return at + 1 if self.text.data[at] == b"]" else 0
            at = self._after_spaces(at + 1)
        return 0

    cdef int _add_elements(self, size_t position) except -1 nogil:
        """Put the rows of the list in the place of the record, whose other values they take."""
        cdef size_t width = self.batch.width, column, i
        cdef size_t count = self._elements.size // sizeof(Value)
        cdef Value *elements = <Value *>self._elements.data
        cdef Value *row = self._record()
        if not self._unnested.gives_records:
            row[self._origin] = Value(TEXT, 0, 0)
        for i in range(count):
            if elements[i].kind == ABSENT:
                elements[i] = row[i % width]
        for i in range(count // width):
            if i:
                row = add_record(self.batch, position)
            for column in range(width):
                row[column] = elements[i * width + column]
        return 0

    cdef inline Value *_record(self) noexcept nogil:
        return values_of(self.batch, self.batch.count - 1)

    cdef Py_ssize_t _container(
        self, size_t at, const Node *node, int depth, bint listed
    ) except -1 nogil:
        cdef bint wanted = node != NULL and node.column != NO_COLUMN
        if depth == DEEPEST:
            return 0
        if self.text.data[at] == b"{":
            return 0 if wanted else self._object(at, node, depth + 1, listed)
        if self._is_journal:
            if (<const Node *>self._nodes.data).verbatim != NO_COLUMN:
                return 0
            if node:
                if not wanted or listed or node.verbatim != NO_COLUMN:
                    return 0
                return self._bytes(at, node.column)
        if node != NULL and node.unnests:
            # Python takes a record with several such lists.
            return 0 if wanted or listed or self._unnested else self._unnest(at, node, depth + 1)
        if wanted:
            self._values[node.column].kind, self._has_lists = LIST, True
        return self._array(at, node, depth + 1)

    cdef Py_ssize_t _bytes(self, size_t at, size_t column) except -1 nogil:
        """Keep a text that the journal wrote as the list of its bytes. Decline any other list."""
        cdef const uint8_t *text = self.text.data
        cdef size_t written = self.batch.text.size, start, number
        cdef uint8_t byte
        while True:
            start = at = self._after_spaces(at + 1)
            number = 0
            while b"0" <= text[at] <= b"9" and number < 256:
                number, at = number * 10 + (text[at] & 0xF), at + 1
            if at == start or number > 255 or text[start] == b"0" and at > start + 1:
                return 0
            byte, at = number, self._after_spaces(at)
            append(self.batch.text, &byte, 1)
            if text[at] != b",":
                self._values[column] = text_from(self.batch, written, TEXT)
                return at + 1 if text[at] == b"]" else 0

    cdef inline Py_ssize_t _scalar(self, size_t at, const Node *node, bint listed) except -1 nogil:
        cdef bint escaped = False
        cdef size_t end
        if self.text.data[at] == b'"':
            end = self._string(at, &escaped)
        else:
            end = _after_number(self.text.data, at) or _after_word(self.text.data, at)
        if node != NULL and node.column != NO_COLUMN and end != 0:
            return end if self._take(at, end, escaped, node.column, listed) else 0
        return end

    cdef inline size_t _string(self, size_t at, bint *escaped) noexcept nogil:
        escaped[0] = False
        at = next_mark(self.marks, at + 1)
        while self.text.data[at] != b'"':
            if self.text.data[at] != b"\\" or not escape_size(self.text.data + at):
                return 0
            escaped[0] = True
            at = next_mark(self.marks, at + 2)
        return at + 1

    cdef inline const Node *_follow(
        self, const Node *node, const uint8_t *key, size_t size
    ) noexcept nogil:
        cdef size_t i
        if not node.key_sizes >> size % 64 & 1:
            return NULL
        for i in range(node.first_key, node.end_key):
            if is_named(self._keys.items[i], key, size):
                return <const Node *>self._nodes.data + (<const size_t *>self._targets.data)[i]
        return NULL

    cdef int _take(
        self, size_t start, size_t end, bint escaped, size_t column, bint listed
    ) except -1 nogil:
        """Keep a string, number, boolean or null. Return whether it was plain enough for that."""
        cdef uint8_t first = self.text.data[start]
        cdef size_t written = self.batch.text.size
        cdef Item item
        if first == b"n" or listed:
            self._values[column].kind, self._has_lists = LIST, True  # A null is an empty list.
            if first == b"n":
                return True
        if escaped:
            if not append_unescaped(self.batch.text, self.text.data + start + 1, end - start - 2):
                return False
            item.value = text_from(self.batch, written, TEXT)
        elif first == b'"':
            take_text(self, start + 1, end - 1, &item.value)
        else:
            take_text(self, start, end, &item.value)
            item.value.kind = TEXT if first in b"tf" else NUMBER
        if listed:
            item.column = column
            append(self._items, &item, sizeof(Item))
        else:
            self._values[column] = item.value
        return True

    cdef int _gather_lists(self, size_t first) except -1 nogil:
        """Put each column's items together. A list of objects gives those of several in turn."""
        cdef const Item *items = <const Item *>self._items.data
        cdef size_t column, i
        for column in range(self.batch.width):
            if self._values[column].kind == LIST:
                self._values[column].start = item_count(self.batch)
                for i in range(first, self._items.size // sizeof(Item)):
                    if items[i].column == column:
                        append(self.batch.items, &items[i].value, sizeof(Value))
                self._values[column].end = item_count(self.batch)
        return 0


def _bits(numbers):
    return sum({1 << number % 64 for number in numbers})


cdef inline size_t _after_number(const uint8_t *text, size_t at) noexcept nogil:
    at += text[at] == b"-"
    at = at + 1 if text[at] == b"0" else _after_digits(text, at)
    if at and text[at] == b".":
        at = _after_digits(text, at + 1)
    if at and text[at] in b"eE":
        at = _after_digits(text, at + 2 if text[at + 1] in b"+-" else at + 1)
    return at


cdef inline size_t _after_digits(const uint8_t *text, size_t start) noexcept nogil:
    cdef size_t at = start
    while b"0" <= text[at] <= b"9":
        at += 1
    return at if at - start - 1 < MOST_DIGITS else 0


cdef size_t _after_word(const uint8_t *text, size_t at) noexcept nogil:
    """Python writes and reads the last three, though JSON has no such words."""
    return (
        _after(text, at, b"null")
        or _after(text, at, b"true")
        or _after(text, at, b"false")
        or _after(text, at, b"NaN")
        or _after(text, at, b"Infinity")
        or _after(text, at, b"-Infinity")
    )


cdef inline size_t _after(const uint8_t *text, size_t at, const char *word) noexcept nogil:
    while word[0] and text[at] == word[0]:
        at, word = at + 1, word + 1
    return 0 if word[0] else at
