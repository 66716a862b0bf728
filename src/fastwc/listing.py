"""`--only`: a file, saved counts or a collection, to the entries of a shortlist."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from fastwc.counting.shortlist import Entries, Shortlist
from fastwc.errors import InputError, UsageError
from fastwc.inputs import blocks
from fastwc.inputs.names import resolve
from fastwc.inputs.sources import Source
from fastwc.inputs.streams import Stream
from fastwc.results.counts import Counts
from fastwc.rows import Rows
from fastwc.runtime.settings import Settings
from fastwc.tokens.cuts import cuts_for
from fastwc.tokens.rule import Rule
from fastwc.tokens.text import decode, encode, normalise

_AT_ONCE = 1 << 12


def parse(only: Any, settings: Settings) -> Shortlist:
    if isinstance(only, Counts):
        return Shortlist(lambda _: only._ranked.batches())
    if isinstance(only, str | os.PathLike):
        return Shortlist(partial(_of_files, resolve([only]), settings))
    tokens = list(only) if isinstance(only, Iterable) else [only]
    if not all(isinstance(token, str) for token in tokens):
        raise UsageError("only must be a path, Counts or a collection of str")
    return Shortlist(partial(_of_collection, tokens))


def _of_files(sources: list[Source], settings: Settings, rule: Rule) -> Entries:
    for source in sources:
        if not source.table_format:
            yield from _of_text(source, rule)
            continue
        from fastwc.results.saved import open_saved

        if source.kind == "arrow-stream" or not (saved := open_saved(source)):
            raise InputError(f"{source.name}: is a table, and neither a list nor saved counts")
        yield from saved.batches(settings)


def _of_text(source: Source, rule: Rule) -> Iterator[bytes]:
    for block in blocks.from_pieces(Stream(source, None), cuts_for(True), source.name):
        if b"\0" in block or not (block.isascii() or _is_utf8(block)):
            raise InputError(f"{source.name}: the list is not UTF-8; save it as UTF-8")
        yield _folded(block.replace(b"\r", b"\n"), rule)


def _is_utf8(block: bytes) -> bool:
    return block.decode(errors="ignore").encode() == block


def _of_collection(tokens: list[str], rule: Rule) -> Entries:
    try:
        for start in range(0, len(tokens), _AT_ONCE):
            batch = tokens[start : start + _AT_ONCE]
            if (lines := "\n".join([*batch, ""])).count("\n") == len(batch):
                yield _folded(encode(lines), rule)
            else:  # A value of a record may have several lines.
                yield Rows.from_pairs([(_folded(encode(t.strip()), rule), 1) for t in batch])
    except UnicodeError as error:
        raise UsageError(f"only must be text: {error}") from error


def _folded(lines: bytes, rule: Rule) -> bytes:
    if lines.isascii():
        return lines.lower() if rule.folds_case else lines
    text = normalise(decode(lines), rule.cut)
    return encode(rule.folder(text) if rule.folder else text)
