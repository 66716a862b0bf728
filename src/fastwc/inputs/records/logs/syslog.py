"""Syslog, as rsyslog and `journalctl` write it, and as RFC 3164 and RFC 5424 define it.

`journalctl` indents the later lines of a message, which are part of its record.
"""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from fastwc.inputs.context import ReadSpec
from fastwc.inputs.records.binding import known_spelling
from fastwc.inputs.records.grammar import Grammar
from fastwc.inputs.records.layouts import WHOLE_RECORD, Layout, Reader, reader_of, whole_records
from fastwc.inputs.records.logs.access import opens_as_log
from fastwc.inputs.records.rejections import InvalidRecord
from fastwc.inputs.records.values.types import Row
from fastwc.inputs.storage.files import File
from fastwc.tokens.text import Bytes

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
_INDENTED = re.compile(rb"(?:\r\n?|\n)[ \t][^\r\n]*+")
_RECORD = re.compile(rb"[^\r\n]++(?:%s)*+" % _INDENTED.pattern)
_UP_TO_LAST_RECORD = re.compile(rb"(?s).*[\r\n](?=[^ \t\r\n])")
_LATER_LINE = re.compile(rb"\n[ \t]++\S")
_EVIDENT_BYTES = 1 << 16
_JOURNAL_NOTE = re.compile(rb"-- .*--")  # such as `-- Boot 5f2c --`
# In the log of an application, a level stands where syslog has the host.
_LEVEL = re.compile(rb"(?i)\[.*|trace|debug|info|notice|warn(?:ing)?|error|fatal|critical")


class SyslogGrammar(Grammar):
    def __init__(self, names: Sequence[str], gives_lines: bool = False) -> None:
        self._names, self._gives_lines = names, gives_lines

    def spans(self, block: Bytes) -> Iterator[tuple[int, int]]:
        return (record.span() for record in _RECORD.finditer(block))

    def rows(self, text: bytes) -> list[Row]:
        first, *later = text.splitlines()
        if match := _entry(first):
            values = match.groupdict()
            if rest := b"".join(b"\n" + line.lstrip() for line in later).rstrip():
                if self._gives_lines:
                    raise InvalidRecord("the message has several lines; give `--column message`")
                values["message"] = (values["message"] or b"") + rest
            return [[values[name] for name in self._names]]
        text = text.removeprefix(codecs.BOM_UTF8).rstrip()
        if text and not _JOURNAL_NOTE.fullmatch(text):
            raise InvalidRecord("not a line of syslog (other logs need `--parse`)")
        return []

    def native_parser(self, kernel: Kernel) -> Parser:
        from _fastwc.formats.syslog import SyslogParser

        return SyslogParser(kernel, [COLUMNS.index(name) for name in self._names])


class SyslogReader(Reader):
    joins_lines = True

    def recognises(self, head: bytes, spec: ReadSpec) -> bool:
        """A name that is no column of syslog may be a key in the messages."""
        if not opens_as_log(_INDENTED.sub(b"", head[:_EVIDENT_BYTES]), _is_evident):
            return False
        if all(s.name is None or known_spelling(s, COLUMNS) for s in spec.all_selectors):
            return True
        return not any(reader_of(other).recognises(head, spec) for other in ("prefixed", "logfmt"))

    def fixed_layout(self, name: str, spec: ReadSpec) -> Layout:
        return self.with_columns(COLUMNS, name, spec)

    def grammar(self, names: list[str], spec: ReadSpec) -> Grammar:
        has_line = spec.selection.implies_column or spec.selectors[:1] == WHOLE_RECORD
        return SyslogGrammar(names, has_line)

    def regroup(self, layout: Layout, lines: Iterator[Bytes], spec: ReadSpec) -> Iterator[Bytes]:
        """A followed pipe's last line waits for the next only once a message has had several."""
        waits = not spec.is_followed

        def end_of_records(text: bytes) -> int:
            nonlocal waits
            if not (waits := waits or bool(_LATER_LINE.search(text))):
                return len(text)
            before = _UP_TO_LAST_RECORD.match(text)
            return before.end() if before else 0

        return whole_records(lines, end_of_records)

    def check_lines(self, name: str, layout: Layout, block: Bytes) -> None:
        if _LATER_LINE.search(block):
            self._refuse_picking(name)

    def edge(self, layout: Layout, file: File, position: int, spec: ReadSpec) -> int:
        size = file.source.size
        at = spec.cuts.edge(file.read, position, size)
        while 0 < at < size and file.read(at, at + 1) in b" \t\r\n":
            at = spec.cuts.edge(file.read, at + 1, size)
        return at


def _entry(line: bytes) -> re.Match[bytes] | None:
    line = line.removeprefix(codecs.BOM_UTF8)
    return _TRADITIONAL.fullmatch(line) or _RFC_5424.fullmatch(line)


def _is_evident(line: bytes) -> bool:
    """Many logs start with a time. One of syslog goes on with a host and a tag."""
    if not (match := _entry(line)):
        return False
    has_sender = match["program"] and match["host"] and not _LEVEL.fullmatch(match["host"])
    return match.re is _RFC_5424 or bool(has_sender or match["pid"])
