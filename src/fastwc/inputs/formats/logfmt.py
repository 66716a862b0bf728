"""logfmt: `key=value` and `key="a value"`, between blanks. Any other word is passed over."""

from __future__ import annotations

import codecs
import json
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from fastwc.inputs.formats.grammar import Grammar
from fastwc.inputs.records.rejections import InvalidRecord
from fastwc.inputs.records.values import Row, text_bytes
from fastwc.tokens.text import decode, encode

if TYPE_CHECKING:
    from fastwc._ext.cut.scan import Kernel
    from fastwc._ext.formats.parser import Parser

_PAIR = re.compile(rb'(?<![^ \t])([^ \t=]*)=(?:"((?:[^"\\]|\\.)*)"(?![^ \t])|([^ \t]*))')
_ESCAPES = re.compile(rb'(?:\\["\\/bfnrt]|\\u[0-9A-Fa-f]{4})+')


class LogfmtGrammar(Grammar):
    def __init__(self, names: Sequence[str]) -> None:
        self._keys = [text_bytes(name) for name in names]

    def rows(self, text: bytes) -> list[Row]:
        pairs = _pairs(text)
        return [[pairs.get(key) for key in self._keys]]

    def native_parser(self, kernel: Kernel) -> Parser:
        from fastwc._ext.formats.logfmt import LogfmtParser

        return LogfmtParser(kernel, self._keys)


def names_in(text: bytes) -> list[str]:
    return [decode(key) for key in _pairs(text)]


def as_dict(line: str) -> dict[str, str]:
    return {decode(key): decode(value) for key, value in _pairs(encode(line)).items()}


def _pairs(line: bytes) -> dict[bytes, bytes]:
    """Of equal keys the last wins. Quotes may hold JSON's escapes; other backslashes are plain."""
    pairs = {}
    for key, quoted, plain in _PAIR.findall(line.removeprefix(codecs.BOM_UTF8)):
        if plain.startswith(b'"'):
            raise InvalidRecord(f"the quoted value of '{decode(key)}' does not end with a quote")
        pairs[key] = plain or _ESCAPES.sub(_unescaped, quoted)
    return pairs


def _unescaped(escapes: re.Match[bytes]) -> bytes:
    return text_bytes(json.loads(b'"%s"' % escapes[0]))
