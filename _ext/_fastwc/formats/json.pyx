"""The parser of JSON records. It checks all of a record, and copies only the values wanted.

Each method that reads a piece of JSON returns the offset after it, or 0 to decline the record.
"""

cimport cython
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memchr, memcpy, memmove

from _fastwc.inlining cimport ALWAYS_INLINE
from _fastwc.records.batch cimport (
    LIST, NUMBER, TEXT, Value, add_record, item_count, text_from,
)
from _fastwc.buffers cimport Buffer, View, append, room, unlikely
from _fastwc.formats.escapes cimport append_escape, escape_size
from _fastwc.cut.marks cimport Cursor, Marks, append_part, cursor_at, next_mark, pop_mark
from _fastwc.formats.unnesting cimport Rows, Unnester
from _fastwc.formats.other_keys cimport OtherKeys
from _fastwc.formats.parser cimport DECLINED, SKIPPED, TAKEN, Names, Parser, is_named, take_text
from _fastwc.formats.shapes cimport (
    NO_COLUMN, Gap, Shape, add_gap, end_learning, offer_record, read_shaped,
)
from _fastwc.cut.scan cimport Kernel, Text, text_of

cdef enum:
    DEEPEST = 64
    MOST_DIGITS = 640  # Python may be set to refuse an integer of more.
    LONG_LIST = 1 << 20  # bytes of items
    SHORT_LINE = 96  # A copy of constant size needs no call, so shorter lines of a text take one.


# A place in a record that some column's name leads to, or through.
cdef struct Node:
    Py_ssize_t column
    Py_ssize_t verbatim  # the column that takes its value as JSON text
    bint unnests, gives_records  # whether a list here gives rows, and whether each is a record
    uint64_t reaches  # a bit for each column at or below it, modulo 64
    size_t first_key, end_key  # the keys that lead on from it
    size_t seen_in  # where the last object with a key for it starts, if there are over 64 columns
    uint64_t key_sizes  # a bit for the size of each of those, modulo 64


@cython.final
cdef class JsonParser(Parser):
    """`nodes` has `(column, verbatim column, gives records, columns reached, {key: node})`.

    The record's own place is first. Records end at `separator` if there is one, and may then hold
    line ends. `origin` is the column of `binding.ORIGIN`, if there is one.
    """

    cdef Buffer _nodes, _targets  # `_targets` has the number of the node that each key leads to.
    cdef public OtherKeys other_keys
    cdef Buffer _path  # the dotted name of the value that is read, if there are `other_keys`
    cdef Names _keys
    cdef Buffer _key
    cdef Value *_values  # those of the record, or of the element of a list that is unnested
    cdef list _lists  # for each column, a Buffer of the items that its list has so far
    cdef Buffer _list_pointers
    cdef Unnester _unnester
    cdef Rows _rows  # what the unnested lists of that record or element have given so far
    cdef size_t _unnested  # how many such lists are open
    cdef Buffer _held  # the JSON that a string holds, while that is read
    cdef Marks _held_stops
    cdef bint _spans_lines, _has_lists, _is_journal
    cdef Shape _shape

    def __cinit__(
        self, Kernel kernel not None, nodes, bytes separator not None, origin, bint is_journal
    ):
        cdef Node node
        cdef size_t target
        self.stops = Marks(kernel, b'"\\', controls=True)
        self._held, self._held_stops = Buffer(), Marks(kernel, b'"\\', controls=True)
        self._path = Buffer()
        if separator:
            self.terminators[0] = self.terminators[1] = separator[0]
            self._spans_lines = True
        self._nodes, self._targets, self._key = Buffer(), Buffer(), Buffer()
        self._unnester, self._list_pointers = Unnester(origin), Buffer()
        self._lists = [Buffer() for _ in range(1 + max([each[0] or 0 for each in nodes]))]
        for items in self._lists:
            target = <size_t><void *>items
            append(self._list_pointers, &target, sizeof(target))
        self._is_journal, keys = is_journal, []
        for column, verbatim, gives_records, reached, edges in nodes:
            node.column = NO_COLUMN if column is None else column
            node.verbatim = NO_COLUMN if verbatim is None else verbatim
            node.unnests, node.gives_records = gives_records is not None, bool(gives_records)
            node.reaches, node.key_sizes = _bits(reached), _bits(map(len, edges))
            node.seen_in = 0
            node.first_key, node.end_key = len(keys), len(keys) + len(edges)
            append(self._nodes, &node, sizeof(Node))
            for key, target in edges.items():
                keys.append(key)
                append(self._targets, &target, sizeof(target))
        self._keys = Names(keys)

    def after_valid_start(self, bytes record not None):
        """Return an offset before which a record is valid, and a short text to stand for that part.

        Python can then find the fault of a long record without building all that precedes it.
        """
        cdef View view = View(record)  # No scan passes the NUL that ends a `bytes`.
        cdef size_t at, start, value, end
        cdef int depth = 0
        self.text, opened = text_of(view), b""
        self.marks, start = self.stops.mark(self.text), 0
        at = self._after_spaces(0)
        while self.text.data[at] in b"{[" and depth < DEEPEST - 1:
            is_object, start, depth = self.text.data[at] == b"{", at, depth + 1
            outer, prefix = opened, b""
            while True:
                value = self._after_member_key(at + 1) if is_object else self._after_spaces(at + 1)
                end = value and self._skip(value, depth)
                if not end or self.text.data[self._after_spaces(end)] != b",":
                    break
                start = at = self._after_spaces(end)
                prefix = b'{"":0' if is_object else b"[0"
            if not value:
                return start, outer + prefix
            opened = outer + (b'{"":' if is_object else b"[")
            if end:
                return end, opened + b'""'
            if self.text.data[value] not in b"{[":
                return start, outer + prefix
            start = at = value
        return start, opened

    cdef size_t _after_member_key(self, size_t at) noexcept nogil:
        at = self._after_spaces(at)
        at = self._string(at) if self.text.data[at] == b'"' else 0
        at = at and self._after_spaces(at)
        return self._after_spaces(at + 1) if at and self.text.data[at] == b":" else 0

    cdef inline Py_ssize_t _skip(self, size_t at, int depth) except -1 nogil:
        if self.text.data[at] in b"{[":
            return self._container(at, NULL, depth, False)
        return self._scalar(at, NULL, False)

    cdef Py_ssize_t read_usual(self, size_t start) except -1 nogil:
        return read_shaped(self, &self._shape, start, _shaped_value)

    cdef int read(self, size_t start, Value *values) except -1 nogil:
        cdef size_t first = self._after_spaces(start), at = 0
        if self._is_end(first):
            self.end = first
            return SKIPPED
        if self.text.data[first] == b"{":
            if not self.has_usual_loop and self.other_keys is None:
                offer_record(&self._shape, start)
            at = self._record(first, start, values)
        elif self.text.data[first] == b"[":  # An array in the place of a record holds records.
            self.batch.truncate(self.batch.count - 1)
            at = self._records(first, start)
        self.end = self._after_spaces(at)
        cdef bint is_taken = at and self._is_end(self.end)
        if unlikely(self._shape.is_learning):
            at = self.end * (is_taken and (<const Node *>self._nodes.data).verbatim == NO_COLUMN)
            self.has_usual_loop = end_learning(&self._shape, self.text.data, at)
        if unlikely(self.other_keys is not None):
            self.other_keys.end_record(is_taken)
            self._path.size = 0
        if not is_taken:
            self.end = self.terminator_after(start)
        return TAKEN if is_taken else DECLINED

    cdef inline Py_ssize_t _record(
        self, size_t first, size_t position, Value *values
    ) except -1 nogil:
        cdef const Node *root = <const Node *>self._nodes.data
        self._values, self._has_lists, self._unnested, self._rows.count = values, False, 0, 0
        cdef size_t at = self._object(first, root, 0, False)
        if self._has_lists:
            self._gather_lists(at != 0)
        if at and root.verbatim != NO_COLUMN:
            take_text(self, first, at, values + root.verbatim)
        if at and self._rows.count:
            self._unnester.replace_last(self.batch, self._rows, position)
        return at

    cdef Py_ssize_t _records(self, size_t at, size_t position) except -1 nogil:
        at = self._after_spaces(at + 1)
        if self.text.data[at] == b"]":
            return at + 1
        while self.text.data[at] == b"{":
            at = self._record(at, position, add_record(self.batch, position))
            at = at and self._after_spaces(at)
            if not at or self.text.data[at] != b",":
                return at + 1 if at and self.text.data[at] == b"]" else 0
            at = self._after_spaces(at + 1)
        return 0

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
        cdef size_t key, value, start = at + 1
        cdef size_t outer_path = self._path.size
        cdef bint has_dots = False, keeps_path = self.other_keys is not None
        at = self._after_spaces(at + 1)
        if text[at] == b"}":
            return at + 1
        while text[at] == b'"':
            key = at + 1
            at = next_mark(self.marks, key)
            if text[at] == b'"':
                child = self._follow(node, text + key, at - key) if node else NULL
                if unlikely(keeps_path):
                    self._enter(outer_path, text + key, at - key)
                at += 1
            else:
                self._key.size = 0
                at = self._copy_string(key - 1, self._key)
                if not at:
                    return 0
                child = self._follow(node, self._key.data, self._key.size) if node else NULL
                if keeps_path:
                    self._enter(outer_path, self._key.data, self._key.size)
            if child:
                if unlikely(self.batch.width > 64):  # Columns share bits, so the keys must tell.
                    has_dots |= _may_have_dot(text + key, at - key)
                    if child.seen_in == start or has_dots and child.reaches & reached:
                        return 0
                    (<Node *>child).seen_in = start
                elif child.reaches & reached:  # Two keys may give the same column.
                    return 0
                reached |= child.reaches
            at = self._after_spaces(at)
            if text[at] != b":":
                return 0
            value = at = self._after_spaces(at + 1)
            if unlikely(self._shape.is_learning) and not listed:
                self._learn(value, child, depth)
            if text[at] in b"{[":
                at = self._container(at, child, depth, listed)
            else:
                at = self._scalar(at, child, listed)
            if not at:
                return 0
            if unlikely(self._shape.is_learning) and not listed and text[value] != b"{":
                self._shape.gap_start = at
            if child and child.verbatim != NO_COLUMN:
                if listed or self._unnested:
                    return 0
                take_text(self, value, at, self._values + child.verbatim)
            at = self._after_spaces(at)
            if text[at] != b",":
                self._path.size = outer_path
                return at + 1 if text[at] == b"}" else 0
            at = self._after_spaces(at + 1)
        return 0

    cdef void _learn(self, size_t value, const Node *node, int depth) noexcept nogil:
        """A shape has the keys of inner objects too. Its values are skipped, or are scalars."""
        cdef uint8_t first = self.text.data[value]
        if node and node.verbatim != NO_COLUMN:
            self._shape.is_learning = False
        elif first == b"{":
            pass
        elif node != NULL and (first == b"[" or node.key_sizes or node.column == NO_COLUMN):
            self._shape.is_learning = False
        else:
            add_gap(&self._shape, self.text.data, value, node.column if node else NO_COLUMN, depth)

    cdef int _enter(self, size_t outer_path, const uint8_t *key, size_t size) except -1 nogil:
        self._path.size = outer_path
        if outer_path:
            append(self._path, <const char *>b".", 1)
        return append(self._path, key, size)

    cdef int _note(self, size_t at, const Node *node) except -1 nogil:
        """Note a scalar that no column takes. Return False if it may hold JSON that is not read."""
        cdef const uint8_t *text = self.text.data + at
        if text[0] != b"n" and (node == NULL or node.column == NO_COLUMN):
            self.other_keys.note(self._path.data, self._path.size)
        if text[0] != b'"' or node != NULL and node.key_sizes:
            return True
        text += 1
        while text[0] in b" [" or text[0] == b"\\" and text[1] in b"nrt":
            text += 1 + (text[0] == b"\\")
        return text[0] != b"{"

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
        """Give each element of a list its own rows, and pair those with the rows of other lists."""
        cdef Value *outer_values = self._values
        cdef bint outer_has_lists = self._has_lists
        cdef Rows earlier = self._rows, rows
        if not earlier.count and not self._unnested:
            self._unnester.clear(self.batch.width)
        rows = self._unnester.no_rows()
        self._unnested += 1
        at = self._elements(at, node, depth, &rows)
        self._unnested -= 1
        self._values, self._has_lists = outer_values, outer_has_lists
        self._rows = earlier
        if at:
            self._unnester.multiply(&self._rows, rows)
        return at

    cdef Py_ssize_t _elements(
        self, size_t at, const Node *node, int depth, Rows *rows
    ) except -1 nogil:
        at = self._after_spaces(at + 1)
        if self.text.data[at] == b"]":
            return at + 1
        while depth < DEEPEST:
            if self.text.data[at] == b"[":  # A list in the list is flattened.
                at = self._elements(at, node, depth + 1, rows)
            else:
                self._values = self._unnester.new_element(self._unnested)
                self._has_lists, self._rows.count = False, 0
                if self.text.data[at] == b"{":
                    at = self._object(at, node, depth + 1, False)
                else:
                    at = self._scalar(at, node, False)
                if self._has_lists:
                    self._gather_lists(at != 0)
                self._unnester.add_element(rows, self._values, self._rows, node.gives_records)
            at = at and self._after_spaces(at)
            if not at or self.text.data[at] != b",":
                return at + 1 if at and self.text.data[at] == b"]" else 0
            at = self._after_spaces(at + 1)
        return 0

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
                if not wanted or listed or node.verbatim != NO_COLUMN or node.key_sizes:
                    return 0
                return self._bytes(at, node.column)
        if node != NULL and node.unnests:
            return 0 if wanted or listed else self._unnest(at, node, depth + 1)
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
        cdef size_t end
        if unlikely(self.other_keys is not None) and not self._note(at, node):
            return 0
        if node != NULL and unlikely(node.key_sizes != 0) and self.text.data[at] == b'"':
            end = self._descend(at, node, listed)
            if not end or node.column == NO_COLUMN:
                return end
        if node != NULL and node.column != NO_COLUMN:
            return self._take(at, node.column, listed)
        if self.text.data[at] == b'"':
            return self._string(at)
        return _after_number(self.text.data, at) or _after_word(self.text.data, at)

    cdef Py_ssize_t _descend(self, size_t at, const Node *node, bint listed) except -1 nogil:
        """Read the object that a string may hold, as if it stood in the string's place."""
        cdef Text outer = self.text
        cdef const uint8_t *outer_marks = self.marks
        cdef bint spans_lines = self._spans_lines, is_journal = self._is_journal
        cdef size_t first = 0
        if outer.data == self._held.data:  # Python reads a string within such a string.
            return 0
        self._held.size = 0
        cdef size_t end = self._copy_string(at, self._held)
        room(self._held, 1)[0] = 0  # No scan passes this.
        while self._held.data[first] in b" \t\r\n[":
            first += 1
        if not end or self._held.data[first] != b"{":
            return end
        self.text = Text(self._held.data, self._held.size + 1, self._held.size + 1)
        self.marks = self._held_stops.mark(self.text)
        self._spans_lines, self._is_journal = True, False
        at = self._object(first, node, 0, listed) if self._after_spaces(0) == first else 0
        if not at or self._after_spaces(at) != self._held.size:
            end = 0
        self.text, self.marks = outer, outer_marks
        self._spans_lines, self._is_journal = spans_lines, is_journal
        return end

    cdef inline size_t _string(self, size_t at) noexcept nogil:
        at = next_mark(self.marks, at + 1)
        while self.text.data[at] != b'"':
            if self.text.data[at] != b"\\":
                return 0
            if self.text.data[at + 1] != b"n" and not escape_size(self.text.data + at):
                return 0
            at = next_mark(self.marks, at + 2)
        return at + 1

    cdef inline Py_ssize_t _copy_string(self, size_t at, Buffer out) except -1 nogil:
        """Append the text that a string stands for. Most escapes are line ends."""
        cdef const uint8_t *text = self.text.data
        cdef Cursor stops = cursor_at(self.marks, at + 1)
        cdef size_t stop = pop_mark(&stops), size
        cdef uint8_t *to
        append_part(out, self.text, at + 1, stop)
        while text[stop] == b"\\":
            if text[stop + 1] == b"n":
                room(out, 1)[0], at = b"\n", stop + 2
                out.size += 1
            else:
                at = stop + append_escape(out, text + stop)
                if at == stop:
                    return 0
                stops = cursor_at(self.marks, at)
            stop = pop_mark(&stops)
            size = stop - at
            to = room(out, size + SHORT_LINE)
            if size <= SHORT_LINE and at + SHORT_LINE <= self.text.size:
                memcpy(to, text + at, SHORT_LINE)
            else:
                memcpy(to, text + at, size)
            out.size += size
        return stop + 1 if text[stop] == b'"' else 0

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

    cdef Py_ssize_t _take(self, size_t start, size_t column, bint listed) except -1 nogil:
        """Keep a string, number, boolean or null."""
        cdef uint8_t first = self.text.data[start]
        cdef size_t written = self.batch.text.size, end
        cdef Value value
        if first == b'"':
            end = self._copy_string(start, self.batch.text)
            value = text_from(self.batch, written, TEXT)
        else:
            end = _after_number(self.text.data, start) or _after_word(self.text.data, start)
            take_text(self, start, end or start, &value)
            value.kind = TEXT if first in b"tf" else NUMBER
        if first == b"n" or listed:
            self._values[column].kind, self._has_lists = LIST, True  # A null is an empty list.
            if first != b"n":
                append(<Buffer>self._items_of(column), &value, sizeof(Value))
        else:
            self._values[column] = value
        return end

    cdef inline void *_items_of(self, size_t column) noexcept nogil:
        return (<void **>self._list_pointers.data)[column]

    cdef int _gather_lists(self, bint is_valid) except -1 nogil:
        """Move each column's items to the batch. A list of objects gives several in turn."""
        cdef size_t column
        for column in range(self.batch.width):
            if self._values[column].kind == LIST:
                self._values[column].start = item_count(self.batch)
                _move(<Buffer>self._items_of(column), self.batch.items, is_valid)
                self._values[column].end = item_count(self.batch)
        return 0


cdef inline Py_ssize_t _shaped_value(
    Parser parser, size_t at, const Gap *gap, Value *values
) except -1 nogil:
    cdef const uint8_t *text = parser.text.data
    cdef size_t written = parser.batch.text.size, end
    if gap.column == NO_COLUMN:
        return (<JsonParser>parser)._skip(at, gap.depth)
    cdef Value *value = values + gap.column
    if text[at] == b'"':
        end = (<JsonParser>parser)._copy_string(at, parser.batch.text)
        value[0] = text_from(parser.batch, written, TEXT)
    elif text[at] == b"n":
        end, value[0] = _after(text, at, b"null"), Value(LIST, 0, 0)
    else:
        end = _after_number(text, at) or _after_word(text, at)
        take_text(parser, at, end or at, value)
        value.kind = TEXT if text[at] in b"tf" else NUMBER
    return end


cdef inline int _move(Buffer items, Buffer to, bint is_kept) except -1 nogil:
    """A list may take most of a task's memory, so the shorter buffer is the one that is copied."""
    cdef size_t before = to.size
    if is_kept and items.size > LONG_LIST and items.size > before:
        room(items, before)
        room(to, 0)  # Even an empty buffer needs an address.
        memmove(items.data + before, items.data, items.size)
        memcpy(items.data, to.data, before)
        items.size += before
        items.swap(to)
    elif is_kept and items.size:
        append(to, items.data, items.size)
    items.size = 0
    return 0


cdef inline bint _may_have_dot(const uint8_t *key, size_t size) noexcept nogil:
    return memchr(key, b".", size) != NULL or memchr(key, b"\\", size) != NULL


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
