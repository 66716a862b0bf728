"""The rule's steps in plain Python.

A *span* is what the cut finds in the text. *Refining* turns a span into its tokens. The
pure-Python path uses these functions for everything. The native path refines spans that are
not ASCII in batches, and uses `refiner` for the few that cannot be part of one.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cache, partial

from fastwc.tokens import fields, masking, patterns, segments
from fastwc.tokens.rule import Rule
from fastwc.tokens.text import decode, encode


def cutter(rule: Rule) -> Callable[[str], Iterable[str]]:
    """Make the function that gives the spans of a line, or for a model those of a document."""
    if rule.cut == "tokenizer":
        return lambda text: (text,) if text else ()
    if rule.is_of_model:
        from fastwc.tokens.models import pretokens

        return pretokens.cutter(rule.cut, rule.special)
    if rule.cut == "lines":
        return lambda line: (line,) if line else ()
    if rule.cut == "field":
        return fields.picker(rule.field, rule.delimiter, rule.quoted)
    if rule.cut == "pattern":
        return patterns.matcher(rule.pattern, rule.group)
    return str.split


def refiner(rule: Rule) -> Callable[[str], list[str | None]]:
    """Make the function that gives a span's tokens in order, with None for each one dropped.

    >>> refiner(Rule("words", lower=True, stop_words=frozenset({"of"})))("Out-of-Date!")
    ['out', None, 'date']
    """
    if rule.transform:
        return _transforming(rule)
    has_segments = rule.cut in ("words", "graphemes")
    segment = segments.segmenter(rule.cut, rule.clause_test) if has_segments else None
    segment = getattr(rule.tokenizer, "tokens_of", segment)
    substitutions = [partial(re.compile(pattern).sub, text) for pattern, text in rule.replace]
    fold, stop_words, min_length = rule.fold_function, rule.stop_words, rule.min_length

    def finish(token: str) -> str | None:
        was_empty = not token
        if substitutions:
            for substitute in substitutions:
                token = substitute(token)
            if not token.isascii():  # Invalid bytes that are now adjacent may form valid UTF-8.
                token = decode(encode(token))
        if rule.mask:
            token = masking.mask(token)
        if fold:
            token = fold(token)
        if not token and not was_empty:
            return None
        return None if len(token) < min_length or token in stop_words else token

    if segment is None:
        return lambda span: [finish(span)]
    return lambda span: [finish(piece) if piece else None for piece in segment(span)]


def _transforming(rule: Rule) -> Callable[[str], list[str | None]]:
    from fastwc.tokens.transforms import Transform

    assert isinstance(rule.transform, Transform)
    before, transform = refiner(rule.before_transform), rule.transform.tokens_of
    drop = refiner(Rule(stop_words=rule.stop_words, min_length=rule.min_length))

    @cache
    def after(token: str | None) -> list[str | None]:
        return [None] if token is None else [new and drop(new)[0] for new in transform(token)]

    return lambda span: [new for token in before(span) for new in after(token)]
