"""The tokenizer: a CPU's kernel, and the cutters that run it over a block of text."""

from libc.stdint cimport INT32_MAX

from fastwc._native.sink cimport Span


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
        while KERNELS[i].name.decode() != name:
            i += 1
        self.functions = KERNELS[i]

    def cut_spaces(self, block, Sink sink not None):
        """Give the sink each token between white space."""
        cdef View view = View(block)
        cdef Text text = text_of(view)
        cdef size_t start = 0, end = text.size
        with nogil:
            while start < text.size:
                if sink.minds_lines:
                    end = self.functions.find_either(text, start, b"\n", b"\r")
                _cut(self.functions.space_edges, part_of(text, start, end), sink)
                if end < text.size:
                    sink.end_line()
                start = end + 1

    def cut_lines(self, block, Sink sink not None):
        """Give the sink each non-empty line."""
        cdef View view = View(block)
        cdef Text text = text_of(view)
        with nogil:
            _cut(self.functions.line_edges, text, sink)

    def count_lines(self, block):
        """Count line ends: LF, CRLF and CR."""
        cdef View view = View(block)
        return self.functions.count_lines(text_of(view))


cdef int _cut(EdgeFinder find_edges, Text text, Sink sink) except -1 nogil:
    # Edges alternate between starts and ends, so each pair of them is a Span as it stands.
    cdef uint32_t edges[1 + EDGE_ROOM]
    cdef Scan scan
    cdef size_t count = 0
    scan.position, scan.after_separator, scan.spill = 0, 1, 0
    while scan.position <= text.size:
        count += find_edges(text, &scan, edges + count)
        sink.take_unpadded(text.data, text.readable, <const Span *>edges, count // 2)
        if count % 2:
            edges[0] = edges[count - 1]
        count %= 2
    return 0
