"""The common and combined log formats of web servers."""

from __future__ import annotations

import codecs
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from fastwc.inputs.formats.grammar import Grammar
from fastwc.inputs.records.rejections import InvalidRecord
from fastwc.inputs.records.values import Row

if TYPE_CHECKING:
    from fastwc._ext.cut.scan import Kernel
    from fastwc._ext.formats.parser import Parser

COLUMNS = (
    *("client", "user", "time", "method", "path", "protocol"),
    *("status", "bytes", "referer", "agent"),
)

_IN_QUOTES = rb'(?:[^"\\]|\\.)*'
# Servers are often set to add more at the end of a line.
_LINE = re.compile(
    rb'(?P<client>[^ ]+) [^ ]+ (?P<user>[^ ]+) \[(?P<time>[^]]+)\] "(?P<request>%s)"'
    rb" (?P<status>\d+|-) (?P<bytes>\d+|-)"
    rb'(?: "(?P<referer>%s)" "(?P<agent>%s)"(?: .*)?| (?!").*)?' % ((_IN_QUOTES,) * 3)
)
_REQUEST = re.compile(rb"(?P<method>[A-Z_-]+) (?P<path>.*?)(?: (?P<protocol>HTTP/[^ ]*))?")
_QUOTED_COLUMNS = ("path", "protocol", "referer", "agent")


class AccessGrammar(Grammar):
    """A request that is not `METHOD PATH`, such as `-`, has no method, path or protocol."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names

    def rows(self, text: bytes) -> list[Row]:
        if not text.removeprefix(codecs.BOM_UTF8).strip():
            return []
        if not (line := _LINE.fullmatch(text.removeprefix(codecs.BOM_UTF8))):
            raise InvalidRecord("not in the common or combined log format (others need --parse)")
        request = _REQUEST.fullmatch(line["request"])
        values = line.groupdict() | (request.groupdict() if request else {})
        for name in _QUOTED_COLUMNS:
            if values.get(name):
                values[name] = values[name].replace(b'\\"', b'"')
        return [[values.get(name) for name in self._names]]

    def native_parser(self, kernel: Kernel) -> Parser:
        from fastwc._ext.formats.access import AccessParser

        return AccessParser(kernel, [COLUMNS.index(name) for name in self._names])
