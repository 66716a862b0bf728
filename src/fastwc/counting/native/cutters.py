"""The native side of the token rule: blocks of text to spans, and spans to tokens."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from fastwc._native.scan import Kernel
from fastwc._native.sink import Sink
from fastwc.counting.query import Query
from fastwc.counting.seams import Ends
from fastwc.rows import Rows
from fastwc.tokens.rule import Rule
from fastwc.tokens.text import Bytes, decode, encode

if TYPE_CHECKING:
    from fastwc._native.refine import Refiner
    from fastwc.regex import Replacer


def feed(
    query: Query, blocks: Iterable[Bytes], counter: Sink, seed: int, memory: int
) -> Ends | None:
    """Give a counter the spans of some text, or the n-grams of its tokens.

    N-grams remember how each span was refined, in up to `memory` bytes.
    """
    cut, rule = _cutter(query), query.rule
    if query.replaces_first:
        counter = _replacer(query).before(counter)
    if rule.ngram == 1:
        for block in blocks:
            cut(block, counter)
        return None
    from fastwc._native.ngrams import Joiner

    joiner = Joiner(counter, rule.ngram, _refiner(rule) if rule.refines else None, seed)
    for block in blocks:
        if joiner.lexicon_bytes > memory:
            joiner.forget()
        cut(block, joiner)
    head, tail, has_break = joiner.ends()
    return Ends([*map(decode, head)], [*map(decode, tail)], has_break)


def row_steps(query: Query) -> list[Callable[[Rows], Rows]]:
    """Make the functions that turn counted spans into tokens, one after the other."""
    rule = query.span_rule
    if not (rule.replace and query.replaces_natively):
        return [_refiner(rule).refine_rows]
    before, after = Rule(rule.cut), rule._replace(cut="space", replace=())
    steps: list[Callable[[Rows], Rows]] = [_replacer(query).replace_rows]
    if before.refines:
        steps.insert(0, _refiner(before).refine_rows)
    if after.refines:
        steps.append(_refiner(after).refine_rows)
    return steps


def _replacer(query: Query) -> Replacer:
    from fastwc import regex

    return regex.Replacer(query.rule.replace, Kernel(query.kernel))


def _refiner(rule: Rule) -> Refiner:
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
        from fastwc import regex

        return regex.PatternCutter(rule.pattern, rule.group, rule.ngram > 1, kernel).cut
    return kernel.cut_spaces
