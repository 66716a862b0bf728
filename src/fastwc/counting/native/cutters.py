"""The native side of the token rule: blocks of text to spans, and spans to tokens."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from fastwc._native.scan import Kernel
from fastwc._native.sink import Sink
from fastwc.counting.query import Query
from fastwc.counting.seams import Ends
from fastwc.tokens.rule import Rule
from fastwc.tokens.text import Bytes, decode, encode, split_lines

if TYPE_CHECKING:
    from fastwc._native.refine import Refiner


def feed(
    query: Query, blocks: Iterable[Bytes], counter: Sink, seed: int, memory: int
) -> Ends | None:
    """Give a counter the spans of some text, or the n-grams of its tokens.

    N-grams remember how each span was refined, in up to `memory` bytes.
    """
    cut, rule = _cutter(query), query.rule
    if rule.ngram == 1:
        for block in blocks:
            cut(block, counter)
        return None
    from fastwc._native.ngrams import Joiner

    joiner = Joiner(counter, rule.ngram, refiner(rule) if rule.refines else None, seed)
    for block in blocks:
        if joiner.lexicon_bytes > memory:
            joiner.forget()
        cut(block, joiner)
    head, tail, has_break = joiner.ends()
    return Ends([*map(decode, head)], [*map(decode, tail)], has_break)


def refiner(rule: Rule) -> Refiner:
    from fastwc._native.refine import Refiner
    from fastwc.tokens import steps

    return Refiner(rule, steps.refiner(rule))


def _cutter(query: Query) -> Callable[[Bytes, Sink], None]:
    """Make the function that gives a block's spans to a sink."""
    rule, kernel = query.rule, Kernel(query.kernel)
    if rule.cut == "lines":
        return kernel.cut_lines
    if rule.cut == "field":
        from fastwc._native.fields import FieldCutter

        return FieldCutter(kernel, rule.field, encode(rule.delimiter), rule.quoted).cut
    if rule.cut == "pattern":
        from fastwc.tokens import steps

        return partial(_cut_matches, steps.cutter(rule), rule.ngram > 1)
    return kernel.cut_spaces


def _cut_matches(
    matches: Callable[[str], Iterable[str]], marks_lines: bool, block: Bytes, sink: Sink
) -> None:
    spans: list[bytes | None] = []
    for line in split_lines(block):
        spans += map(encode, matches(line))
        if marks_lines:
            spans.append(None)
    sink.take_tokens(spans)
