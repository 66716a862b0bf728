"""The caller's account of the documents: their numbers across chunks, and a matrix's slabs."""

from array import array
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

from fastwc.rows import Rows
from fastwc.tokens.text import encode


class Edges(NamedTuple):
    """What a map task saw of documents. Its first may have begun in the chunk before."""

    ends: int  # how many ended
    first_is_blank: bool  # whether the first is a paragraph with no text in this chunk
    has_text: bool  # after the last that ended
    files: list[str]  # the names of those that ended, if a matrix has a row for each


class Slab(NamedTuple):
    """Some rows of a matrix, as `_fastwc/documents/entries.pxd` describes them."""

    tokens: Rows
    documents: Rows


class Ledger:
    def __init__(self, kind: str) -> None:
        self.kind, self.count = kind, 0
        self.files: list[str] = []
        self.slabs: list[Slab] = []
        self._first = 0  # the number of the latest chunk's first document
        self._skipped = 0  # 1 if that was a paragraph with no text, and so no document
        self._has_text = False  # whether the document that has not ended has any

    def add(self, edges: Edges) -> None:
        """Take the next chunk. The other methods then speak of that."""
        self._first, self._skipped = self.count, int(edges.first_is_blank and not self._has_text)
        self.count += edges.ends - self._skipped
        self._has_text = edges.has_text or (self._has_text and not edges.ends)
        self.files += edges.files

    def number_of(self, document: int) -> int:
        """Return the number in the input of the chunk's document that has this number there."""
        return self._first + document - self._skipped

    def add_slabs(self, slabs: Sequence[Slab]) -> None:
        first, *others = slabs
        self.slabs += [first._replace(documents=first.documents[self._skipped :]), *others]


def slab_of(documents: Sequence[Mapping[str, int]]) -> Slab:
    """Make a slab of some documents' counts. The last of them has not ended."""
    totals = Counter[str]()
    for counts in documents:
        totals.update(counts)
    rows = {token: row for row, token in enumerate(totals)}
    pairs = ((rows[token], count) for counts in documents for token, count in counts.items())
    ended = array("q", [1] * (len(documents) - 1) + [0])
    offsets = array("q", accumulate((8 * len(counts) for counts in documents), initial=0))
    return Slab(
        Rows.from_pairs([(encode(token), count) for token, count in totals.items()]),
        Rows(ended, offsets, array("I", chain.from_iterable(pairs))),
    )
