"""The caller joins what the seams between chunks divide: n-grams, and documents."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate, chain

from fastwc.base.tuples import NamedTuple
from fastwc.rows import Rows
from fastwc.tokens.text import encode


class Ends(NamedTuple):
    """The tokens at the ends of a chunk. A break is a place that n-grams do not cross."""

    head: list[str]  # the tokens before the first break, at most n - 1
    tail: list[str]  # those after the last
    has_break: bool


class Seams:
    """Makes the n-grams that no map task sees, because a chunk ended between their tokens."""

    def __init__(self, lengths: range, joint: str) -> None:
        self._lengths, self._joint = lengths, joint
        self._carried: list[str] = []

    def join(self, ends: Ends) -> Counter[str]:
        """Take the ends of the next chunk, and return the n-grams that lead into it."""
        seam, window = len(self._carried), self._carried + ends.head
        ngrams = Counter(
            self._joint.join(window[start : start + n])
            for n in self._lengths
            for start in range(max(seam - n + 1, 0), min(seam, len(window) - n + 1))
        )
        overlap = self._lengths[-1] - 1
        self._carried = ends.tail if ends.has_break else (self._carried + ends.tail)[-overlap:]
        return ngrams


class Edges(NamedTuple):
    """What a map task saw of documents. Its first may have begun in the chunk before."""

    ends: int  # how many documents ended
    first_is_blank: bool  # whether the first is a paragraph with no text in this chunk
    has_text: bool  # whether any text follows the last document that ended
    files: list[str]  # the names of those that ended, if a matrix has a row for each


class RowBlock(NamedTuple):
    """Some rows of a matrix, as `_fastwc/documents/entries.pxd` describes them."""

    tokens: Rows
    documents: Rows


class DocumentIndex:
    """Numbers the documents across chunks, and holds the rows of a matrix."""

    def __init__(self, kind: str) -> None:
        self.kind, self.count = kind, 0
        self.files: list[str] = []
        self.row_blocks: list[RowBlock] = []
        self._first = 0  # the number of the latest chunk's first document
        self._skipped = 0  # 1 if that was a paragraph with no text, and so no document
        self._has_text = False  # whether the document that has not ended has any

    def add(self, edges: Edges) -> None:
        """Take the next chunk. The other methods then refer to that chunk."""
        self._first, self._skipped = self.count, int(edges.first_is_blank and not self._has_text)
        self.count += edges.ends - self._skipped
        self._has_text = edges.has_text or (self._has_text and not edges.ends)
        self.files += edges.files

    def number_of(self, document: int) -> int:
        """Turn a document's number in the chunk into its number in the whole input."""
        return self._first + document - self._skipped

    def add_row_blocks(self, row_blocks: Sequence[RowBlock]) -> None:
        first, *others = row_blocks
        self.row_blocks += [first._replace(documents=first.documents[self._skipped :]), *others]


def row_block_of(documents: Sequence[Mapping[str, int]]) -> RowBlock:
    """Make a row block of some documents' counts. The last of them has not ended."""
    totals = Counter[str]()
    for counts in documents:
        totals.update(counts)
    rows = {token: row for row, token in enumerate(totals)}
    pairs = ((rows[token], count) for counts in documents for token, count in counts.items())
    ended = array("q", [1] * (len(documents) - 1) + [0])
    offsets = array("q", accumulate((8 * len(counts) for counts in documents), initial=0))
    return RowBlock(
        Rows.from_pairs([(encode(token), count) for token, count in totals.items()]),
        Rows(ended, offsets, array("I", chain.from_iterable(pairs))),
    )
