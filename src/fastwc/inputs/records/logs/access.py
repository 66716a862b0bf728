"""The common and combined log formats of web servers."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from fastwc.inputs.context import ReadSpec
from fastwc.inputs.records.grammar import Grammar, filled_lines
from fastwc.inputs.records.layouts import Layout, Reader
from fastwc.inputs.records.logs.escapes import IN_QUOTES, unescaped
from fastwc.inputs.records.rejections import InvalidRecord
from fastwc.inputs.records.values.types import Row

if TYPE_CHECKING:
    from _fastwc.cut.scan import Kernel
    from _fastwc.formats.parser import Parser

COLUMNS = (
    *("client", "user", "time", "method", "path", "protocol"),
    *("status", "bytes", "referer", "agent"),
)

_FIRST_LINES, _BANNER_LINES = 20, 2

# A virtual host may come first, and a proxy may list several clients. Either, or a user with
# spaces, needs `-` for the identity: otherwise any prefix of a line would pass for them.
_HOST = rb"(?:[^ :,]+:\d+|[\d.-]*+[A-Za-z_][^ :,]*)"
_CLIENT = rb"(?P<client>(?:[^ ]*, )*+[^ ]+)"
_SENDERS = [
    re.compile(rb"(?:%s )?%s - (?P<user>.+)" % (_HOST, _CLIENT)),
    re.compile(rb"%s [^ ]+ (?P<user>[^ ]+)" % _CLIENT),
]
# Servers are often set to add more at the end of a line. One quoted field alone may be anything.
_AFTER_TIME = re.compile(
    rb'(?P<request>%s)" (?P<status>\d+|-) (?P<bytes>\d+|-)'
    rb'(?: "(?P<referer>%s)" "(?P<agent>%s)"(?: .*)?|(?: "%s")?(?: (?!").*)?)' % ((IN_QUOTES,) * 4)
)
_REQUEST = re.compile(rb"(?P<method>[A-Z_-]+) (?P<path>.*?)(?: (?P<protocol>HTTP/[^ ]*))?")
_ESCAPED_COLUMNS = ("user", "path", "protocol", "referer", "agent")


class AccessGrammar(Grammar):
    """A request that is not `METHOD PATH`, such as `-`, has no method, path or protocol."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names

    def rows(self, text: bytes) -> list[Row]:
        if not text.removeprefix(codecs.BOM_UTF8).strip():
            return []
        if not (values := _parts(text)):
            raise InvalidRecord("not in the common or combined log format (others need `--parse`)")
        if request := _REQUEST.fullmatch(values["request"]):
            values |= request.groupdict()
        values |= {name: unescaped(values[name]) for name in _ESCAPED_COLUMNS if values.get(name)}
        return [[values.get(name) for name in self._names]]

    def native_parser(self, kernel: Kernel) -> Parser:
        from _fastwc.formats.access import AccessParser

        return AccessParser(kernel, [COLUMNS.index(name) for name in self._names])


class AccessReader(Reader):
    def recognises(self, head: bytes, spec: ReadSpec) -> bool:
        return opens_as_log(head, _parts)

    def fixed_layout(self, name: str, spec: ReadSpec) -> Layout:
        return self.with_columns(COLUMNS, name, spec)

    def grammar(self, names: list[str], spec: ReadSpec) -> Grammar:
        return AccessGrammar(names)


def opens_as_log(head: bytes, is_entry: Callable[[bytes], object]) -> bool:
    """Whether most of a text's first lines are entries of a log, or all but a short banner."""
    entries = [bool(is_entry(line)) for line in islice(filled_lines(head), _FIRST_LINES)]
    follow_banner = any(entries[-1:]) and all(entries[_BANNER_LINES:])
    return follow_banner or 2 * sum(entries) > len(entries)


def _parts(line: bytes) -> dict[str, bytes] | None:
    start, _, rest = line.removeprefix(codecs.BOM_UTF8).partition(b'] "')
    sender, _, time = start.rpartition(b" [")
    if time and b"]" not in time and (after := _AFTER_TIME.fullmatch(rest)):
        for pattern in _SENDERS:
            if before := pattern.fullmatch(sender):
                return {**before.groupdict(), "time": time, **after.groupdict()}
    return None
