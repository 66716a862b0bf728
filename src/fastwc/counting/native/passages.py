"""Passages to final tokens, in order, with the ends of documents and the breaks of n-grams."""

from __future__ import annotations

from array import array
from itertools import pairwise

from _fastwc.cut.scan import Kernel
from _fastwc.cut.sink import Sink
from _fastwc.documents.boundaries import Boundaries, Crossing, DocumentSink
from _fastwc.documents.token_sets import TokenSet
from fastwc.counting.native import cutters
from fastwc.counting.plan import TokenPlan
from fastwc.counting.seams import Edges, Ends
from fastwc.inputs.read.passages import Passage
from fastwc.tokens.documents import effects_of
from fastwc.tokens.text import Bytes


class PassageCutter:
    def __init__(
        self, plan: TokenPlan, sink: Sink, seed: int, memory: int, names_files: bool = False
    ) -> None:
        """A `DocumentSink` is told where documents end. Up to `memory` bytes remember spans."""
        self._joined = cutters.joined(plan.rule, sink)
        documents = sink if isinstance(sink, DocumentSink) else DocumentSink()
        self._boundaries = Boundaries(
            Kernel(plan.kernel), effects_of(plan.rule), self._joined, documents
        )
        chain = cutters.in_order(plan, self._joined, seed, memory, self._crossing_to)
        self._cut, self._first, self._tells_places = chain
        self._crossing = self._crossing_to(self._first)
        self._names_files, self._is_of_model = names_files, plan.rule.is_of_model
        self._files: list[str] = []

    def cut(self, passage: Passage) -> None:
        text, boundaries = passage.text, self._boundaries
        if not isinstance(text, Bytes):
            boundaries.give_values(text.batch, self._first)
            return
        boundaries.begin(text, passage.record_ends)
        if text and self._tells_places:
            self._cut(passage if self._is_of_model else text, self._crossing)
        elif text:
            for start, end in pairwise([0, *boundaries.positions(), len(text)]):
                self._crossing.offset = start
                self._cut(memoryview(text)[start:end], self._crossing)
        boundaries.finish(passage.file is not None)
        if passage.file is not None and self._names_files:
            self._files.append(passage.file)

    def ends(self) -> Ends | None:
        return cutters.ends_of(self._joined)

    def edges(self) -> Edges:
        boundaries = self._boundaries
        return Edges(boundaries.ends, boundaries.first_is_blank, boundaries.has_text, self._files)

    def _crossing_to(self, sink: Sink) -> Crossing:
        return Crossing(self._boundaries, sink)


def record_cutter(plan: TokenPlan, sink: Sink, seed: int, memory: int) -> cutters.Cutter:
    """Make the function that gives `sink` all the tokens of one record's text."""
    token_set = TokenSet(sink, None, False, seed, 0) if plan.rule.doc_freq else None
    cutter = PassageCutter(plan, token_set or sink, seed, memory)

    def cut(text: Bytes, _: Sink) -> None:
        cutter.cut(Passage(text, array("I", [len(text)])))
        if token_set:
            token_set.flush()

    return cut
