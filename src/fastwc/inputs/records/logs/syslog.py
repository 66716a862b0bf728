"""Syslog, as rsyslog and `journalctl` write it, and as RFC 3164 and RFC 5424 define it."""

from __future__ import annotations

import codecs
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from fastwc.inputs.context import ReadSpec
from fastwc.inputs.records.binding import known_spelling
from fastwc.inputs.records.grammar import Grammar
from fastwc.inputs.records.layouts import Layout, Reader, reader_of
from fastwc.inputs.records.logs.access import opens_as_log
from fastwc.inputs.records.rejections import InvalidRecord
from fastwc.inputs.records.values.types import Row

if TYPE_CHECKING:
    from _fastwc.cut.scan import Kernel
    from _fastwc.formats.parser import Parser

COLUMNS = ("time", "host", "program", "pid", "message")

_RFC_3339 = rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[^ ]*+"
_CLASSIC = rb"[A-Z][a-z]{2} [ \d]?\d \d\d:\d\d:\d\d(?:\.\d++)?"
# A word that ends with a colon is the tag, so some lines have no host. Others have no tag.
_TRADITIONAL = re.compile(
    rb"(?:<\d++>)?(?P<time>%s|%s) (?:(?P<host>[^ ]++)(?<!:)(?: |\Z))?+"
    rb"(?:(?P<program>[^ ]+?)(?:\[(?P<pid>\d+)\]:?|:)(?: |\Z))?(?P<message>.*)"
    % (_CLASSIC, _RFC_3339)
)
_RFC_5424 = re.compile(
    rb"(?:<\d++>)?1 (?:-|(?P<time>%s)) (?:-|(?P<host>[^ ]+)) (?:-|(?P<program>[^ ]+)) "
    rb'(?:-|(?P<pid>[^ ]+)) [^ ]+ (?:-|(?:\[(?:[^\]"]|"(?:[^"\\]|\\.)*+")*+\])++)'
    rb"(?: (?:\xef\xbb\xbf)?(?P<message>.*))?" % _RFC_3339
)
_JOURNAL_NOTE = re.compile(rb"-- .*--")  # such as `-- Boot 5f2c --`
# In the log of an application, a level stands where syslog has the host.
_LEVEL = re.compile(rb"(?i)\[.*|trace|debug|info|notice|warn(?:ing)?|error|fatal|critical")


class SyslogGrammar(Grammar):
    def __init__(self, names: Sequence[str]) -> None:
        self._names = names

    def rows(self, text: bytes) -> list[Row]:
        if match := _entry(text):
            return [[match[name] for name in self._names]]
        text = text.removeprefix(codecs.BOM_UTF8)
        if text.strip() and not _JOURNAL_NOTE.fullmatch(text):
            raise InvalidRecord("not a line of syslog (other logs need `--parse`)")
        return []

    def native_parser(self, kernel: Kernel) -> Parser:
        from _fastwc.formats.syslog import SyslogParser

        return SyslogParser(kernel, [COLUMNS.index(name) for name in self._names])


class SyslogReader(Reader):
    def recognises(self, head: bytes, spec: ReadSpec) -> bool:
        """A name that is no column of syslog may be a key in the messages."""
        if not opens_as_log(head, _is_evident):
            return False
        if all(s.name is None or known_spelling(s, COLUMNS) for s in spec.all_selectors):
            return True
        return not any(reader_of(other).recognises(head, spec) for other in ("prefixed", "logfmt"))

    def fixed_layout(self, name: str, spec: ReadSpec) -> Layout:
        return self.with_columns(COLUMNS, name, spec)

    def grammar(self, names: list[str], spec: ReadSpec) -> Grammar:
        return SyslogGrammar(names)


def _entry(line: bytes) -> re.Match[bytes] | None:
    line = line.removeprefix(codecs.BOM_UTF8)
    return _TRADITIONAL.fullmatch(line) or _RFC_5424.fullmatch(line)


def _is_evident(line: bytes) -> bool:
    """Many logs start with a time. One of syslog goes on with a host and a tag."""
    if not (match := _entry(line)):
        return False
    has_sender = match["program"] and match["host"] and not _LEVEL.fullmatch(match["host"])
    return match.re is _RFC_5424 or bool(has_sender or match["pid"])
