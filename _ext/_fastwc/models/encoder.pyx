"""Hands each distinct span to a tokenizer, and then drops stop words and short tokens."""

cimport cython
from cpython.pycapsule cimport PyCapsule_GetPointer
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memchr, memset

from _fastwc.buffers cimport Buffer, append, room
from _fastwc.cut.filters cimport DropRule
from _fastwc.cut.refine cimport END, Refiner, append_size
from _fastwc.rows cimport Row, RowsView, RowWriter, row_at, write_row

cdef enum:
    FEW = 1024  # Nearly all spans have a count below this.
    JOINED_BYTES = 8192


cdef struct Tensor:  # This is `DLTensor` of dlpack.h, with which a capsule's content starts.
    char *data
    int32_t device_type, device_id, ndim
    uint8_t type_code, bits
    uint16_t lanes
    int64_t *shape
    int64_t *strides
    uint64_t byte_offset


@cython.final
cdef class Encoder(Refiner):
    cdef object _encode, _spell
    cdef bytes _first_bytes  # those before which a document may be divided
    cdef Buffer _totals  # by id

    def __init__(self, rule):
        self._encode, self._spell = rule.tokenizer.encoding
        self._first_bytes = {"": b"", "gpt2": b" \t\r\n"}.get(rule.tokenizer.cuts_like, b" ")
        self._drop_rule = DropRule(rule.stop_words, rule.min_length)

    def totals(self, batches):
        """Return the tokens of all batches of counted spans, each once.

        A call of the library costs more than a word does, so words of one count are joined.
        """
        cdef list joined = [Buffer() for _ in range(FEW)]
        cdef RowsView view
        cdef Buffer words
        cdef size_t i
        cdef Row row
        self._totals = Buffer()
        for view in map(RowsView, batches):
            for i in range(view.columns.length):
                row = row_at(&view.columns, i)
                if not (0 < row.count < FEW and self._lies_between_cuts(row)):
                    self._tally(row.token, row.size, row.count)
                    continue
                words = <Buffer>joined[row.count]
                append(words, row.token, row.size)
                if words.size > JOINED_BYTES:
                    self._tally(words.data, words.size, row.count)
                    joined[row.count] = Buffer()
        for i, words in enumerate(joined):
            self._tally(words.data, words.size, i)
        return self._drop_rule.kept(self._spelt_totals())

    cdef int refine(self, const Row *spans, size_t count, Buffer out) except -1:
        cdef size_t i
        cdef bytes token
        for i in range(count):
            for number in self._encoded(spans[i].token, spans[i].size).ids:
                token = self._spell(number).encode()
                self._add_token(token, len(token), out)
            append_size(out, END)
        return 0

    cdef bint _lies_between_cuts(self, Row span) except -1:
        if not span.size or not b"!" <= span.token[span.size - 1] <= b"~":
            return False
        return memchr(<char *>self._first_bytes, span.token[0], len(self._first_bytes)) != NULL

    cdef object _encoded(self, const uint8_t *text, size_t size):
        return self._encode(PyUnicode_DecodeUTF8(<const char *>text, size, "replace"))

    cdef int _tally(self, const uint8_t *text, size_t size, int64_t count) except -1:
        """The ids are read through DLPack, since a list would need an object for each."""
        cdef size_t i, number, more
        if not size:
            return 0
        capsule = self._encoded(text, size).ids_dlpack.__dlpack__()  # It owns the ids.
        cdef const Tensor *tensor = <const Tensor *>PyCapsule_GetPointer(capsule, "dltensor")
        if tensor.ndim != 1 or tensor.bits != 64:
            raise TypeError("tokenizers gave ids that are no array of int64")
        cdef const int64_t *ids = <const int64_t *>(tensor.data + tensor.byte_offset)
        cdef int64_t stride = tensor.strides[0] if tensor.strides else 1
        for i in range(<size_t>tensor.shape[0]):
            number = ids[i * stride]
            if 8 * number >= self._totals.size:
                more = 8 * (number + 1) - self._totals.size
                memset(room(self._totals, more), 0, more)
                self._totals.size += more
            (<int64_t *>self._totals.data)[number] += count
        return 0

    cdef object _spelt_totals(self):
        cdef const int64_t *totals = <const int64_t *>self._totals.data
        cdef RowWriter writer = RowWriter()
        cdef bytes token
        cdef size_t number
        for number in range(self._totals.size // 8):
            if totals[number]:
                token = self._spell(number).encode()
                write_row(writer, Row(totals[number], token, len(token)), NULL)
        return writer.finish()
