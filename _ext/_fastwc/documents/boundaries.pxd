from libc.stdint cimport uint8_t, uint32_t

from _fastwc.buffers cimport Buffer
from _fastwc.cut.scan cimport ByteSet, KernelFunctions, Text
from _fastwc.cut.sink cimport Sink


cdef struct Boundary:
    uint32_t position  # It comes before every span that starts here or later.
    uint32_t effects


cdef class DocumentSink(Sink):
    cdef int end_document(self) except -1 nogil


cdef class Boundaries:
    cdef size_t offset  # in the block, of the text that the cutter is working on
    cdef readonly size_t ends  # of documents, so far
    cdef readonly bint has_text, first_is_blank

    cdef const KernelFunctions *_kernel
    cdef ByteSet _marked
    cdef uint32_t _line, _blank, _record, _file, _punctuation
    cdef Sink _joiner
    cdef DocumentSink _documents
    cdef Buffer _marks, _boundaries
    cdef const Boundary *_next
    cdef size_t _last_end  # of the last span

    cdef int _find(self, Text text, const uint32_t *record_ends, size_t records) except -1 nogil
    cdef int _add(self, size_t position, uint32_t effects) except -1 nogil
    cdef int _reach(self, size_t position) except -1 nogil
    cdef int _apply(self, uint32_t effects) except -1 nogil
