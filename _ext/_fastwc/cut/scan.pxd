from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from _fastwc.buffers cimport View
from _fastwc.cut.sink cimport Key, Sink


cdef extern from "kernels/kernel.h" nogil:
    ctypedef struct Text:
        const uint8_t *data
        size_t size
        size_t readable

    ctypedef struct ByteSet:
        uint8_t bytes[8]
        int count
        bint has_controls

    ctypedef struct Scan:
        size_t position
        uint64_t after_separator
        uint64_t spill
        uint64_t ends_in_underscore

    ctypedef struct Salt:
        Key key
        uint32_t stir

    ctypedef struct CacheSlot:
        Key key
        int64_t count

    ctypedef struct KeyCache:
        CacheSlot *slots
        int bits
        Salt salt

    ctypedef struct SieveTable:
        Key *keys
        const uint16_t *moves
        int bits, bucket_bits
        Salt salt

    uint32_t quick_hash(const Salt *salt, Key key)

    ctypedef struct ByteRange:
        uint8_t low, high

    enum: PROBES
    ctypedef struct Probe:
        uint32_t offset
        uint32_t bytes, case_bits

    ctypedef struct Survey:
        size_t lines
        bint has_escapes, may_have_padding, is_ascii

    ctypedef enum Pattern:
        GPT2, CL100K, O200K, GPT2_WORDS, CL100K_WORDS

    enum: PRETOKEN_BATCH
    enum: EDGE_ROOM
    ctypedef size_t (*EdgeFinder)(Text text, Scan *scan, uint32_t *edges) noexcept nogil

    ctypedef struct KernelFunctions:
        const char *name
        int (*is_supported)() noexcept nogil
        EdgeFinder space_edges
        EdgeFinder line_edges
        size_t (*count_lines)(Text) noexcept nogil
        size_t (*find_either)(Text, size_t, uint8_t, uint8_t) noexcept nogil
        void (*mark_bytes)(Text, ByteSet, uint64_t *) noexcept nogil
        size_t (*make_keys)(
            const uint8_t *, const uint32_t *, size_t, Key *, uint32_t *
        ) noexcept nogil
        void (*locate_keys)(const SieveTable *, const Key *, size_t, uint32_t *) noexcept nogil
        void (*locate_prefixes)(
            const SieveTable *, const uint8_t *, const uint32_t *, size_t, uint32_t *, int64_t *
        ) noexcept nogil
        size_t (*cache_keys)(const KeyCache *, const Key *, size_t, CacheSlot *) noexcept nogil
        int (*is_ascii)(Text) noexcept nogil
        size_t (*class_edges)(Text, const ByteRange *, size_t, Scan *, uint32_t *) noexcept nogil
        size_t (*find_probed)(Text, size_t, const Probe *, size_t) noexcept nogil
        size_t (*find_non_ascii)(Text, size_t) noexcept nogil
        int (*copy_folded)(Text, uint8_t *, int) noexcept nogil
        EdgeFinder word_edges
        void (*find_breaks)(
            const uint8_t *, size_t, const uint32_t *, size_t, uint8_t *
        ) noexcept nogil
        int (*is_utf8)(Text) noexcept nogil
        Survey (*survey)(Text) noexcept nogil
        size_t (*pretoken_ends)(Text, Pattern, size_t, uint32_t *) noexcept nogil


cdef class Kernel:
    cdef const KernelFunctions *functions


cdef Text text_of(View view) except *
cdef int cut_text(
    const KernelFunctions *kernel, EdgeFinder find_edges, Text text, Sink sink
) except -1 nogil


cdef inline Text part_of(Text text, size_t start, size_t end) noexcept nogil:
    text.data += start
    text.size = end - start
    text.readable -= start
    return text
