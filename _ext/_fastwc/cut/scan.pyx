"""The tokenizer: a CPU's kernel, and the cutters that run it over a block of text."""

from libc.stdint cimport INT32_MAX
from libc.string cimport memset

from _fastwc.buffers cimport room, unlikely
from _fastwc.cut.sink cimport BATCH, Span, give_with_breaks


cdef extern from "kernels/kernel.h":
    const KernelFunctions **KERNELS


def supported():
    """Return the names of the kernels that this CPU can run, fastest first."""
    cdef size_t i = 0
    names = []
    while KERNELS[i]:
        if KERNELS[i].is_supported():
            names.append(KERNELS[i].name.decode())
        i += 1
    return names


cdef Text text_of(View view) except *:
    if view.size > INT32_MAX:
        raise ValueError("a block must be smaller than 2 GiB")
    return Text(view.data, view.size, view.size)


cdef class Kernel:
    """Each method takes a block that starts and ends between tokens."""

    def __cinit__(self, str name):
        if name not in supported():
            raise ValueError(f"this CPU cannot run the kernel {name!r}")
        cdef size_t i = 0
        while KERNELS[i].name.decode() != name or not KERNELS[i].is_supported():
            i += 1
        self.functions = KERNELS[i]

    @property
    def name(self):
        """As the loops that will run give it."""
        return self.functions.name.decode()

    def cut_spaces(self, block, Sink sink not None):
        """Give the sink each token between white space."""
        cdef View view = View(block)
        cdef Text text = text_of(view)
        with nogil:
            cut_text(self.functions, self.functions.space_edges, text, sink)

    def cut_lines(self, block, Sink sink not None):
        """Give the sink each non-empty line."""
        cdef View view = View(block)
        cdef Text text = text_of(view)
        with nogil:
            cut_text(self.functions, self.functions.line_edges, text, sink)

    def count_lines(self, block):
        """Count line ends: LF, CRLF and CR."""
        cdef View view = View(block)
        return self.functions.count_lines(text_of(view))

    def is_utf8(self, block):
        cdef View view = View(block)
        return bool(self.functions.is_utf8(text_of(view)))

    def survey(self, block):
        """Return the members of a `Survey`, in one pass."""
        cdef View view = View(block)
        cdef Survey found = self.functions.survey(text_of(view))
        return found.lines, found.has_escapes, found.may_have_padding, found.is_ascii


cdef int cut_text(
    const KernelFunctions *kernel, EdgeFinder find_edges, Text text, Sink sink
) except -1 nogil:
    # Edges alternate between starts and ends, so each pair of them is a Span as it stands.
    cdef uint32_t edges[1 + EDGE_ROOM]
    cdef Span *spans = <Span *>edges
    cdef Scan scan
    cdef size_t count = 0, whole, last_end = 0
    cdef uint32_t open_start
    cdef ByteSet line_ends
    # A finder looks ahead for the rest of a character, so it is shown nothing past the text. The
    # stale bytes of a reused buffer are only for sinks, which load them and mask them out.
    cdef Text exact = Text(text.data, text.size, text.size)
    memset(&scan, 0, sizeof(Scan))
    scan.after_separator = 1
    if sink.minds_lines:
        line_ends.bytes[0], line_ends.bytes[1] = b"\n", b"\r"
        line_ends.count, line_ends.has_controls = 2, False
        kernel.mark_bytes(text, line_ends, <uint64_t *>room(sink.line_ends, text.size // 8 + 16))
    while scan.position <= text.size:
        count += find_edges(exact, &scan, edges + count)
        whole, open_start = count // 2, edges[count - 1] if count else 0
        if scan.ends_in_underscore:
            whole, scan.ends_in_underscore = _drop_underscores(text, spans, whole), 0
        if sink.minds_lines:
            last_end = _give_lines(kernel, text, spans, whole, last_end, sink)
        else:
            sink.take_unpadded(text.data, text.readable, spans, whole)
        edges[0] = open_start
        count %= 2
    if sink.minds_lines and kernel.find_either(text, last_end, b"\n", b"\r") < text.size:
        sink.end_line()
    return 0


cdef size_t _drop_underscores(Text text, Span *spans, size_t count) noexcept nogil:
    """Remove the spans that are nothing but underscores, and so no words. Return how many stay."""
    cdef size_t kept = 0, i, at
    for i in range(count):
        spans[kept], at = spans[i], spans[i].end
        while unlikely(at > spans[i].start and text.data[at - 1] == b"_"):
            at -= 1
        kept += at > spans[i].start
    return kept


cdef Py_ssize_t _give_lines(
    const KernelFunctions *kernel,
    Text text,
    const Span *spans,
    size_t count,
    size_t last_end,
    Sink sink,
) except -1 nogil:
    """Tell the sink which spans have a line end before them. Return the end of the last."""
    cdef uint8_t breaks[BATCH]
    kernel.find_breaks(sink.line_ends.data, last_end, <const uint32_t *>spans, count, breaks)
    give_with_breaks(sink, text.data, text.readable, spans, breaks, count)
    return spans[count - 1].end if count else last_end
