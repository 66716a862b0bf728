"""The native side of the token rule: text to spans, and counted spans to tokens."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from fastwc._native.scan import Kernel
from fastwc._native.sink import Sink
from fastwc.counting.query import Query
from fastwc.tokens.rule import Rule
from fastwc.tokens.text import Bytes, encode, split_lines

if TYPE_CHECKING:
    from fastwc._native.refine import Refiner


def cutter(query: Query) -> Callable[[Bytes, Sink], None]:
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


def refiner(rule: Rule) -> Refiner:
    from fastwc._native.refine import Refiner
    from fastwc.tokens import steps

    return Refiner(rule, steps.refiner(rule))


def _cut_matches(
    matches: Callable[[str], Iterable[str]], marks_lines: bool, block: Bytes, sink: Sink
) -> None:
    spans: list[bytes | None] = []
    for line in split_lines(block):
        spans += map(encode, matches(line))
        if marks_lines:
            spans.append(None)
    sink.take_tokens(spans)
