"""The finder for literal alternatives. It looks for likely starts, and walks a trie from each.

For a few phrases, the kernel looks for three bytes of each. For more, a `GramIndex` finds starts.
"""

from os.path import commonprefix

cimport cython
from libc.stdint cimport UINT32_MAX, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp

from _fastwc.buffers cimport Buffer, View
from _fastwc.regex.finder cimport Finder
from _fastwc.regex.grams cimport GramIndex
from _fastwc.cut.scan cimport PROBES, Probe, Text
from _fastwc.cut.sink cimport GOLDEN, Span

cdef enum:
    ROOT = 0
    MOST_PROBED = 4  # phrases


# The trie is a hash table of its nodes. A node is named by its slot plus one.
cdef struct Node:
    uint64_t edge  # from `_edge`; zero in a free slot
    uint32_t rank  # of the first phrase that ends here, from 1; zero if none does


@cython.final
cdef class PhraseFinder(Finder):
    """At the leftmost place that has any, finds the phrase that is listed first."""

    cdef uint8_t _folded[256]
    cdef bint _is_word[256]
    cdef bint _boundary_before, _boundary_after

    cdef size_t _probed  # how many phrases; zero if grams are used
    cdef Probe _probes[MOST_PROBED * PROBES]
    cdef GramIndex _grams

    cdef View _only  # the phrase, if it is the only one and must stand just so
    cdef Buffer _nodes
    cdef int _node_shift

    def __cinit__(
        self,
        kernel,
        list phrases not None,
        bint ignore_case=False,
        bytes word_bytes not None=b"",
        bint boundary_before=False,
        bint boundary_after=False,
    ):
        """No phrase is empty. Case is that of ASCII, and boundaries are those of `word_bytes`."""
        self._boundary_before, self._boundary_after = boundary_before, boundary_after
        every_byte = bytes(range(256))
        for byte, folded in enumerate(every_byte.lower() if ignore_case else every_byte):
            self._folded[byte] = folded
        for byte in word_bytes:
            self._is_word[byte] = True
        if 0 < len(phrases) <= MOST_PROBED:
            self._choose_probes(phrases, ignore_case)
        else:
            self._grams = GramIndex(phrases, ignore_case)
        if len(phrases) == 1 and not (ignore_case or boundary_before or boundary_after):
            self._only = View(phrases[0])
        self._build_trie(phrases)

    cdef int _choose_probes(self, list phrases, bint ignore_case) except -1:
        cdef Probe *probe = self._probes
        self._probed = len(phrases)
        # Where phrases with a common start part ways, the lines that are not wanted do so too.
        shared = len(commonprefix(phrases))
        for phrase in phrases:
            swapped = phrase.swapcase() if ignore_case else phrase
            middle = shared if 0 < shared < len(phrase) - 1 else len(phrase) // 2
            for offset in (0, middle, len(phrase) - 1):
                probe.offset, probe.bytes = offset, (phrase[offset] | swapped[offset]) * 0x01010101
                probe.case_bits = (phrase[offset] ^ swapped[offset]) * 0x01010101
                probe += 1
        return 0

    cdef int _build_trie(self, list phrases) except -1:
        cdef size_t node, slot
        cdef uint8_t byte
        cdef bytes phrase
        bits = sum(map(len, phrases)).bit_length() + 1
        self._nodes, self._node_shift = Buffer(), 64 - bits
        self._nodes.reset_to_zeros(sizeof(Node) << bits)
        cdef Node *nodes = <Node *>self._nodes.data
        for rank, phrase in enumerate(phrases, 1):
            node = ROOT
            for byte in phrase:
                slot = self._slot_of(self._edge(node, byte))
                nodes[slot].edge = self._edge(node, byte)
                node = slot + 1
            if not nodes[node - 1].rank:
                nodes[node - 1].rank = rank
        return 0

    cdef inline uint64_t _edge(self, size_t parent, uint8_t byte) noexcept nogil:
        return (parent + 1) << 8 | self._folded[byte]

    cdef inline size_t _slot_of(self, uint64_t edge) noexcept nogil:
        """The slot that holds an edge, or the free one that would."""
        cdef const Node *nodes = <const Node *>self._nodes.data
        cdef size_t slot = edge * GOLDEN >> self._node_shift
        while nodes[slot].edge != edge and nodes[slot].edge:
            slot = (slot + 1) & (~0ULL >> self._node_shift)
        return slot

    cdef bint find(self, Text text, size_t start, Span *match) except -1 nogil:
        while True:
            if self._probed:
                start = self.kernel.find_probed(text, start, self._probes, self._probed)
            else:
                start = self._grams.next_start(text, start)
            if start == text.size:
                return False
            if self._match_at(text, start, match):
                return True
            start += 1

    cdef bint _match_at(self, Text text, size_t start, Span *match) noexcept nogil:
        cdef const Node *nodes = <const Node *>self._nodes.data
        cdef uint32_t best = UINT32_MAX
        cdef size_t node = ROOT, slot, at
        if self._only is not None:  # Each step in the trie waits for the one before it.
            at = start + self._only.size
            if at > text.size or memcmp(text.data + start, self._only.data, self._only.size):
                return False
            match.start, match.end = start, at
            return True
        if not self._may_start(text, start):
            return False
        for at in range(start, text.size):
            slot = self._slot_of(self._edge(node, text.data[at]))
            if not nodes[slot].edge:
                break
            if 0 < nodes[slot].rank < best and self._may_end(text, at + 1):
                best, match.start, match.end = nodes[slot].rank, start, at + 1
            node = slot + 1
        return best != UINT32_MAX

    cdef inline bint _may_start(self, Text text, size_t at) noexcept nogil:
        return not self._boundary_before or self._is_boundary(text, at)

    cdef inline bint _may_end(self, Text text, size_t at) noexcept nogil:
        return not self._boundary_after or self._is_boundary(text, at)

    cdef inline bint _is_boundary(self, Text text, size_t at) noexcept nogil:
        cdef bint before = at > 0 and self._is_word[text.data[at - 1]]
        cdef bint after = at < text.size and self._is_word[text.data[at]]
        return before != after
