"""JSON Lines in which each record follows a prefix, as in the logs of Kubernetes.

A record starts at the first `{` of its line. A container runtime writes `TIME STREAM TAG TEXT`, and
divides a long line: each part but the last has the tag `P`, and is called *partial*.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from fastwc.inputs.context import ReadSpec
from fastwc.inputs.records.binding import first_columns, known_spelling
from fastwc.inputs.records.grammar import NativeParser
from fastwc.inputs.records.json.grammar import JsonGrammar, is_valid, names_in
from fastwc.inputs.records.json.reader import JsonReader
from fastwc.inputs.records.layouts import Layout, whole_records
from fastwc.inputs.records.rejections import InvalidRecord
from fastwc.inputs.records.values.types import Row
from fastwc.inputs.storage.files import File
from fastwc.tokens.text import Bytes

if TYPE_CHECKING:
    from _fastwc.cut.scan import Kernel

_FIRST_RECORDS, _LONGEST_START = 100, 80
_STREAM = rb"[^ \r\n]{1,64}+ std(?:out|err) "
_PARTIAL = re.compile(_STREAM + b"P ")
_RUNTIME_PREFIX = re.compile(_STREAM + rb"[PF](?: |\Z)")
_RECORD = re.compile(rb"(?:%sP [^\r\n]*+[\r\n]++(?=[^\r\n]))*+[^\r\n]+" % _STREAM)
# A plain prefix has no `=`, quote or tab, which would suggest logfmt or a table.
_PLAIN_PREFIX = re.compile(rb'[^{="\t]*[^\s{="] +\{')


class PrefixedGrammar(JsonGrammar):
    def spans(self, block: Bytes) -> Iterator[tuple[int, int]]:
        return (record.span() for record in _RECORD.finditer(block))

    def rows(self, text: bytes) -> list[Row]:
        line = _joined(text)
        if b"{" not in line and line.strip():
            raise InvalidRecord("has no JSON object after its prefix")
        return super().rows(_json(text))

    def leaves(self, text: bytes) -> Iterator[tuple[str, Any]]:
        return super().leaves(_json(text))

    def native_parser(self, kernel: Kernel) -> NativeParser:
        return _PrefixedParser(super().native_parser(kernel), kernel)


class _PrefixedParser:
    def __init__(self, parser: NativeParser, kernel: Kernel) -> None:
        from _fastwc.formats.prefixes import PrefixEraser

        self._parser, self._eraser = parser, PrefixEraser(kernel)

    def parse(self, block: Bytes, batch: Any, decline: Callable[[int, int], None]) -> int | None:
        with self._eraser.erased(block) as text:
            return self._parser.parse(text, batch, decline)


class PrefixedReader(JsonReader):
    has_text_column, joins_lines = False, True
    grammar_type = PrefixedGrammar

    def recognises(self, head: bytes, spec: ReadSpec) -> bool:
        """A container may write more plain lines than records, if those have a wanted column."""
        first = [record[0] for record in islice(_RECORD.finditer(head), _FIRST_RECORDS)]
        records = [*filter(is_valid, map(_json, filter(_PLAIN_PREFIX.match, first)))]
        names = {name for record in records for name in names_in(record)}
        is_wanted = any(known_spelling(selector, names) for selector in spec.all_selectors)
        has_bare = any(text.lstrip().startswith(b"{") for text in first)
        return 2 * len(records) > len(first) or (is_wanted and not has_bare)

    def layout(self, name: str, head: bytes, spec: ReadSpec) -> Layout:
        records = (_json(record[0]) for record in _RECORD.finditer(head))
        return Layout(self.format, first_columns(records, names_in, spec.all_selectors))

    def regroup(self, layout: Layout, lines: Iterator[Bytes], spec: ReadSpec) -> Iterator[Bytes]:
        return whole_records(lines, _end_of_records)

    def check_lines(self, name: str, layout: Layout, block: Bytes) -> None:
        if re.search(rb" std(?:out|err) P ", block) and re.search(
            b"(?m)^" + _PARTIAL.pattern, block
        ):
            self._refuse_picking(name)

    def edge(self, layout: Layout, file: File, position: int, spec: ReadSpec) -> int:
        """A record ends with any line that is not partial, whatever precedes that."""
        size = file.source.size
        at = spec.cuts.edge(file.read, position, size)
        while 0 < at < size:
            start = file.read(at, min(at + _LONGEST_START, size))
            at = spec.cuts.edge(file.read, at + 1, size)
            if start[0] not in b"\r\n" and not _PARTIAL.match(start):
                break
        return at


def _joined(record: bytes) -> bytes:
    prefixes = ((line, _RUNTIME_PREFIX.match(line)) for line in record.splitlines())
    return b"".join(line[prefix.end() :] if prefix else line for line, prefix in prefixes)


def _json(record: bytes) -> bytes:
    return b"".join(_joined(record).partition(b"{")[1:])


def _end_of_records(lines: bytes) -> int:
    """Return where the partial lines at the end of a text start."""
    end = at = len(lines)
    while at:
        start = lines.rfind(b"\n", 0, at - 1) + 1
        start = lines.rfind(b"\r", start, at - 1) + 1 or start
        if _PARTIAL.match(lines, start):
            end = start
        elif lines[start] not in b"\r\n":
            break
        at = start
    return end
