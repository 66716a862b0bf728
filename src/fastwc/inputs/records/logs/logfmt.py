"""logfmt: `key=value` and `key="a value"`, between blanks. Any other word is passed over."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from fastwc.inputs.context import ReadSpec
from fastwc.inputs.records.batch import Batch
from fastwc.inputs.records.binding import first_columns
from fastwc.inputs.records.grammar import Grammar, filled_lines
from fastwc.inputs.records.layouts import WHOLE_RECORD, Layout, Reader
from fastwc.inputs.records.logs.access import opens_as_log
from fastwc.inputs.records.logs.escapes import IN_QUOTES, unescaped
from fastwc.inputs.records.rejections import InvalidRecord
from fastwc.inputs.records.values.types import Row, text_bytes
from fastwc.tokens.selectors import Selector
from fastwc.tokens.text import decode, encode, split_lines

if TYPE_CHECKING:
    from _fastwc.cut.scan import Kernel
    from _fastwc.formats.parser import Parser

_PAIR = re.compile(
    rb'(?<![^ \t])(?:"(%s)"|([^ \t=]*))=(?:"(%s)"(?![^ \t])|([^ \t]*))' % (IN_QUOTES, IN_QUOTES)
)
# A pair as a logger writes it. Those of source code have brackets, or end with a comma.
_LOGGED_PAIR = re.compile(
    rb'(?<!\S)(?:"%s"|[A-Za-z_@][\w.@/#-]*)=(?:"%s"|[^\s"]*(?<![,;]))(?!\S)' % ((IN_QUOTES,) * 2)
)


class LogfmtGrammar(Grammar):
    def __init__(self, names: Sequence[str]) -> None:
        self._keys = [text_bytes(name) for name in names]

    def rows(self, text: bytes) -> list[Row]:
        pairs = _pairs(text)
        self.note_keys(key for key in pairs if key not in self._keys)
        return [[pairs.get(key) for key in self._keys]]

    def native_parser(self, kernel: Kernel) -> Parser:
        from _fastwc.formats.logfmt import LogfmtParser

        parser = LogfmtParser(kernel, self._keys)
        parser.other_keys = self.native_other_keys()
        return parser


class LogfmtReader(Reader):
    def recognises(self, head: bytes, spec: ReadSpec) -> bool:
        return opens_as_log(head, _is_entry)

    def fixed_layout(self, name: str, spec: ReadSpec) -> None:
        return None

    def layout(self, name: str, head: bytes, spec: ReadSpec) -> Layout:
        return Layout(self.format, first_columns(filled_lines(head), _names_in, spec.all_selectors))

    def grammar(self, names: list[str], spec: ReadSpec) -> Grammar:
        return LogfmtGrammar(names)

    def all_columns(self, name: str, layout: Layout, spec: ReadSpec) -> tuple[Selector, ...]:
        return WHOLE_RECORD

    def columns_in(self, name: str, layout: Layout, head: bytes, spec: ReadSpec) -> list[Selector]:
        keys: dict[bytes, bytes] = {}
        for line in filled_lines(head):
            with suppress(InvalidRecord):
                keys |= _pairs(line)
        return [Selector(key, key) for key in map(decode, keys) if key]

    def dicts(self, batch: Batch, spec: ReadSpec) -> Iterable[dict[str, Any]]:
        if spec.selectors != WHOLE_RECORD:
            return super().dicts(batch, spec)
        return map(_as_dict, split_lines(batch.lines()))


def _is_entry(line: bytes) -> bool:
    """Whether a line has several pairs, and no more other words, such as a time and a level."""
    rest, pairs = _LOGGED_PAIR.subn(b"", line.removeprefix(codecs.BOM_UTF8))
    return pairs >= max(len(rest.split()), 2) and not re.search(rb'[=<"]', rest)


def _names_in(text: bytes) -> list[str]:
    return [decode(key) for key in _pairs(text)]


def _as_dict(line: str) -> dict[str, str]:
    return {decode(key): decode(value) for key, value in _pairs(encode(line)).items()}


def _pairs(line: bytes) -> dict[bytes, bytes]:
    """Of equal keys the last wins. Only what is in quotes has escapes."""
    pairs = {}
    for quoted_key, key, quoted, plain in _PAIR.findall(line.removeprefix(codecs.BOM_UTF8)):
        key = key or unescaped(quoted_key)
        if plain.startswith(b'"'):
            raise InvalidRecord(f"the quoted value of '{decode(key)}' does not end with a quote")
        pairs[key] = plain or unescaped(quoted)
    return pairs
