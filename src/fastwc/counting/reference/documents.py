"""Text to the counts of its documents, in plain Python: the specification of the native steps."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import chain, pairwise, takewhile
from typing import Any

from fastwc.counting.seams import Edges, Ends
from fastwc.inputs.read.passages import Passage
from fastwc.inputs.records.values.types import elements
from fastwc.tokens import steps
from fastwc.tokens.documents import Effect, effects_of
from fastwc.tokens.rule import Rule
from fastwc.tokens.text import Bytes, decode, split_lines


class TextCounter:
    """`counts` has a counter for each document, or one for all. The last is still being filled."""

    def __init__(self, rule: Rule, keeps_documents_apart: bool) -> None:
        self._cut, self._refine = steps.cutter(rule), cache(steps.refiner(rule))
        self._rule, self._effects, self._keeps_apart = rule, effects_of(rule), keeps_documents_apart
        self.counts = [Counter[str]()]
        self._edges = Edges(0, False, False, [])
        self._has_text = self._has_break = False
        # Tokens, with None for a break: the chunk's first, the last counted, and those since.
        self._head: list[str | None] = []
        self._tail: list[str | None] = []
        self._tokens: list[str | None] = []

    def read(self, passage: Passage) -> None:
        if isinstance(passage.text, Bytes):
            *records, rest = pairwise([0, *passage.record_ends, len(passage.text)])
            for start, end in records:
                self._read_text(passage.text[start:end], is_record=True)
                self._apply(self._effects.record)
            self._read_text(passage.text[rest[0] :], is_record=False)
        else:
            for [value] in passage.text.batch.rows():
                self._add(map(decode, elements(value)))
                self._apply(self._effects.line | self._effects.record)
        if passage.file is not None:
            self._apply(self._effects.file)
            self._edges.files.append(passage.file)
        self._count()

    def edges(self) -> Edges:
        return self._edges._replace(has_text=self._has_text)

    def ends(self) -> Ends:
        tail = _up_to_break(reversed(self._tail))[::-1]
        return Ends(_up_to_break(self._head), tail, self._has_break)

    def _read_text(self, text: Bytes, is_record: bool) -> None:
        """The line end after a record is the reader's, so a model does not see it."""
        if self._rule.is_of_model and self._rule.document != "line":
            self._add(self._cut(decode(text[:-1] if is_record else text)))
            return
        lines = split_lines(text)
        for number, line in enumerate(lines, 1):
            self._add(self._cut(line))
            if number < len(lines) or text[-1] in b"\r\n":
                self._apply(self._effects.line if line.strip() else self._effects.blank)

    def _add(self, spans: Iterable[str]) -> None:
        spans = list(spans)
        self._has_text |= bool(spans)
        self._tokens += (
            chain.from_iterable(map(self._refine, spans)) if self._rule.refines else spans
        )

    def _apply(self, effects: int) -> None:
        if effects & Effect.TEXT:
            self._has_text = True
        if effects & Effect.BREAK:
            self._tokens.append(None)
        ends, is_blank = self._edges.ends, bool(effects & Effect.PARAGRAPH) and not self._has_text
        # The first paragraph may have its text in the chunk before.
        if effects & (Effect.DOCUMENT | Effect.PARAGRAPH) and not (is_blank and ends):
            first_is_blank = self._edges.first_is_blank or is_blank
            self._edges = self._edges._replace(ends=ends + 1, first_is_blank=first_is_blank)
            self._has_text = False
            if self._keeps_apart:
                self._count()
                self.counts.append(Counter())

    def _count(self) -> None:
        """Count the n-grams that end in the tokens since the last call."""
        overlap, tokens = self._rule.ngram - 1, self._tail + self._tokens
        join = self._rule.joint.join
        for n in self._rule.ngram_lengths:
            start = max(len(self._tail) - n + 1, 0)
            windows: Any = zip(*(tokens[start + i :] for i in range(n)), strict=False)
            self.counts[-1].update(join(window) for window in windows if None not in window)
        self._head += self._tokens[: overlap - len(self._head)]
        self._has_break |= None in self._tokens
        self._tail, self._tokens = tokens[-overlap:] if overlap else [], []


def _up_to_break(tokens: Iterable[Any]) -> list[str]:
    return list(takewhile(lambda token: token is not None, tokens))
