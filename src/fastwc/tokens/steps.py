"""The rule's steps in plain Python.

A *span* is what the cut finds in the text. *Refining* turns a span into its tokens. The
pure-Python path uses these functions for everything. The native path uses `batch_segmenter` for
spans that are not ASCII, and `refiner` for the few that cannot be part of a batch.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sized
from functools import partial

from fastwc.tokens import fields, patterns
from fastwc.tokens.rule import Rule
from fastwc.tokens.text import decode, encode, normalise


def cutter(rule: Rule) -> Callable[[str], Iterable[str]]:
    """Make the function that gives the spans of a line."""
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
    segment = _segmenter(rule.cut) if rule.cut in ("words", "graphemes") else None
    substitutions = [partial(re.compile(pattern).sub, text) for pattern, text in rule.replace]
    fold, stop_words, min_length = rule.folder, rule.stop_words, rule.min_length

    def finish(token: str) -> str | None:
        was_empty = not token
        if substitutions:
            for substitute in substitutions:
                token = substitute(token)
            if not token.isascii():  # Invalid bytes that are now adjacent may form valid UTF-8.
                token = decode(encode(token))
        if fold:
            token = fold(token)
        if not token and not was_empty:
            return None
        return None if len(token) < min_length or token in stop_words else token

    if segment is None:
        return lambda span: [finish(span)]
    return lambda span: list(map(finish, segment(span)))


def batch_segmenter(cut: str) -> Callable[[bytes], tuple[bytes, Iterable[Sized]]] | None:
    """Make the function that normalises lines of UTF-8, and gives their segments."""
    if cut not in ("words", "graphemes"):
        return None
    boundaries = _boundaries(cut)

    def segment(lines: bytes) -> tuple[bytes, Iterable[Sized]]:
        text = normalise(lines.decode(), cut).encode()
        return text, boundaries(text)

    return segment


def _boundaries(cut: str) -> Callable[[bytes], Iterable[Sized]]:
    import stringzilla

    return stringzilla.utf8_wordbreaks if cut == "words" else stringzilla.utf8_graphemes  # type: ignore[no-any-return]


def _segmenter(cut: str) -> Callable[[str], Iterable[str]]:
    """Cut into words or graphemes. A byte that is not UTF-8 is a grapheme, and never a word."""
    boundaries = _boundaries(cut)
    split_at_strays = re.compile("([\udc80-\udcff])").split
    has_letter_or_number = re.compile(r"[^\W_]").search

    def segment(span: str) -> Iterable[str]:
        pieces: list[str] = []
        for position, stretch in enumerate(split_at_strays(normalise(span, cut))):
            pieces += [stretch] if position % 2 else map(str, boundaries(stretch.encode()))
        return filter(has_letter_or_number, pieces) if cut == "words" else pieces

    return segment
