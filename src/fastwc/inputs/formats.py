"""Every format that an input may have: how it is known, and how it is read or why it is not.

A count imports this module at its start, so a row only names its reader, which is imported late.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import Any, Literal

from fastwc.base.tuples import NamedTuple

HEAD_BYTES = 512  # A signature lies within this many bytes of a file's start.

# Formats of one kind are read in one way. An archive gives way to its members before any count.
Kind = Literal["text", "encoded", "compressed", "table", "archive", "pipe", "refused"]
# Tasks may share a file at these places. A file with "none" can be read only from its start.
Division = Literal["lines", "rows", "row groups", "batches", "members", "none"]


class Format(NamedTuple):
    """A format has a reader or a cure. Its signature is one of `starts`, which passes `test`."""

    name: str
    title: str  # what a message calls such a file
    kind: Kind
    starts: tuple[bytes, ...] = ()
    test: Callable[[bytes], bool] | None = None
    suffixes: tuple[str, ...] = ()  # They help to pick files, and never overrule a signature.
    division: Division = "none"
    reader: str = ""  # as "module:name", below `fastwc.inputs`
    cure: str = ""  # what to do instead, if it is refused
    is_slow: bool = False  # whether it takes much longer to inflate than its text does to count
    members: tuple[str, ...] = ()  # A zip with one of these members has this format.

    def load_reader(self) -> Any:
        module, _, name = f"fastwc.inputs.{self.reader}".partition(":")
        __import__(module)
        return getattr(sys.modules[module], name)

    def refusal(self, name: str) -> str:
        return f"{name}: is {self.title}; {self.cure}, or leave it out with `--skip-binary`"


def _is_tar(head: bytes) -> bool:
    """A V7 header and a label have no mark, but every header holds the sum of its bytes."""
    if head.startswith((b"ustar\0", b"ustar  \0"), 257):
        return True
    digits = head[148:156].strip(b" \0")
    if len(head) < HEAD_BYTES or 0 not in head or not digits or digits.strip(b"01234567"):
        return False
    return int(digits, 8) == sum(head[:148] + b" " * 8 + head[156:HEAD_BYTES])


def _is_zip(head: bytes) -> bool:
    """A zip that can be run, as Python's zipapp writes it, follows a `#!` line."""
    return not head.startswith(b"#!") or head.startswith(b"PK\3\4", head.find(b"\n") + 1)


def _is_lzma(head: bytes) -> bool:
    """Its header has no mark: the size of a dictionary, that of the text if known, and a zero."""
    dictionary, size = int.from_bytes(head[1:5], "little"), head[5:13]
    is_size = size == b"\xff" * 8 or size.endswith(b"\0\0\0")
    return dictionary >= 4096 and dictionary.bit_count() <= 2 and is_size and head[13:14] == b"\0"


def _is_arrow_stream(head: bytes) -> bool:
    """It opens with a marker, the size of its schema, and an offset into that."""
    size, offset = (int.from_bytes(head[at : at + 4], "little") for at in (4, 8))
    return size % 8 == 0 and 0 < offset < min(size, 256)


def _codec(name: str, suffixes: str, *starts: bytes, test: Any = None) -> Format:
    module = name if name == "bzip2" else "codecs"
    title, reader = f"{name} data", f"storage.compression.{module}:{name}"
    return Format(name, title, "compressed", starts, test, (*suffixes.split(),), reader=reader)


def _archive(name: str, suffixes: str, *starts: bytes, test: Any) -> Format:
    title, reader = f"a {name} archive", f"storage.archives.{name}s:entries"
    return Format(name, title, "archive", starts, test, (*suffixes.split(),), "members", reader)


def _table(name: str, title: str, suffixes: str, start: bytes, test: Any = None) -> Format:
    division: Division = "row groups" if name == "parquet" else "batches"
    reader = "records.arrow.parts:TablePart"
    return Format(name, title, "table", (start,), test, (*suffixes.split(),), division, reader)


def _records(
    name: str, title: str, reader: str, suffixes: str = "", at: Division = "lines"
) -> Format:
    return Format(name, title, "text", (), None, (*suffixes.split(),), at, f"records.{reader}")


def _refused(name: str, title: str, cure: str, *starts: bytes, members: str = "") -> Format:
    return Format(name, title, "refused", starts, cure=cure, members=(*members.split(),))


_BZIP2 = [b"BZh%d%s" % (n, mark) for n in range(1, 10) for mark in (b"1AY&SY", b"\x17rE8P\x90")]
_SKIPPABLE = [b"%c\x2a\x4d\x18" % first for first in range(0x50, 0x60)]
_AS_TEXT, _AS_CSV, _UNPACK = "export it as text", "export it as CSV", "unpack it first"
_EITHER = "export it as text or CSV"
_OF_PAGE = "make text of it with pandoc -t plain, or count its markup too with `--records text`"
_MARK = b"\xef\xbb\xbf"

TEXT = _records("text", "plain text", "layouts:Reader", ".txt .log")
# The first row that fits wins. Each start is so long that no text has it: `BZh` stays a word.
_ROWS = (
    _archive("tar", ".tar .tgz .tbz2 .txz .tzst", test=_is_tar),
    _archive("zip", ".zip", b"PK\3\4", b"PK\5\6", b"PK\7\x08", b"#!", test=_is_zip),
    _codec("gzip", ".gz", b"\x1f\x8b\x08"),
    _codec("bzip2", ".bz2", *_BZIP2)._replace(is_slow=True),
    _codec("xz", ".xz", b"\xfd7zXZ\0")._replace(is_slow=True),
    _codec("lzma", ".lzma", b"]\0", test=_is_lzma)._replace(is_slow=True),
    _codec("zstd", ".zst .zstd", b"\x28\xb5\x2f\xfd"),
    _codec("lz4", ".lz4", b"\x04\x22\x4d\x18"),
    _codec("skippable", "", *_SKIPPABLE),  # Both zstd and lz4 may open with such a frame.
    _table("parquet", "a Parquet file", ".parquet", b"PAR1\x15"),
    _table("arrow", "an Arrow file", ".arrow .feather", b"ARROW1\0\0"),
    _table("arrow-stream", "an Arrow file", ".arrows", b"\xff" * 4, _is_arrow_stream),
    _refused("pdf", "a PDF document", "extract its text with pdftotext", b"%PDF-1.", b"%PDF-2."),
    _refused("rtf", "an RTF document", _AS_TEXT, b"{\\rtf1"),
    _refused("ole", "an old Office document", _EITHER, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"),
    _refused("docx", "a Word document", _AS_TEXT, members="word/document.xml word/document2.xml"),
    _refused("xlsx", "an Excel workbook", _AS_CSV, members="xl/workbook.xml xl/workbook.bin"),
    _refused("pptx", "a PowerPoint file", _AS_TEXT, members="ppt/presentation.xml"),
    _refused("odf", "an OpenDocument file", _EITHER, members="META-INF/manifest.xml"),
    _refused("epub", "an EPUB book", _AS_TEXT, members="META-INF/container.xml"),
    _refused("7z", "a 7z archive", _UNPACK, b"7z\xbc\xaf\x27\x1c"),
    _refused("rar", "a RAR archive", _UNPACK, b"Rar!\x1a\x07"),
    _refused("cab", "a cabinet archive", _UNPACK, b"MSCF\0\0\0\0"),
    _refused("ar", "an ar archive", _UNPACK, b"!<arch>\n"),
    _refused("compress", "packed by compress", "pipe it through zcat", b"\x1f\x9d"),
    _refused("lzip", "packed by lzip", "pipe it through lzip -dc", b"LZIP\1"),
    _refused("lzop", "packed by lzop", "pipe it through lzop -dc", b"\x89LZO\0"),
    _refused("lz4-legacy", "in lz4's legacy format", "pipe it through lz4 -dc", b"\2\x21\x4c\x18"),
    _refused("snappy", "packed by Snappy", _UNPACK, b"\xff\6\0\0sNaPpY"),
    _refused("avro", "an Avro file", "export it as Parquet", b"Obj\1"),
    _refused("sqlite", "an SQLite database", "export a table as CSV", b"SQLite format 3\0"),
    Format("wide", "UTF-16 or UTF-32", "encoded", (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")),
    Format("padded", "padded text", "encoded", (b"\0", _MARK + b"\0", _MARK + _MARK)),
    # A text that has no telling name is offered to these readers in turn.
    _records("jsonl", "JSON Lines", "json.reader:JsonReader", ".jsonl .ndjson"),
    _records("json", "a JSON document", "json.reader:JsonReader", ".json", "none"),
    _records("access", "an access log", "logs.access:AccessReader"),
    _records("syslog", "syslog", "logs.syslog:SyslogReader"),
    _records("prefixed", "JSON Lines after a prefix", "json.prefixed:PrefixedReader"),
    _records("logfmt", "logfmt", "logs.logfmt:LogfmtReader"),
    _records("csv", "CSV", "csv.reader:CsvReader", ".csv .tsv", "rows"),
    _records("pattern", "the lines that `--parse` matches", "logs.pattern:PatternReader"),
    # No signature leads to these.
    Format("pipe", "a pipe", "pipe"),
    Format("binary", "not text", "refused"),
    Format("html", "a web page", "text", suffixes=(".html", ".htm", ".xhtml"), cure=_OF_PAGE),
)
FORMATS = {row.name: row for row in (TEXT, *_ROWS)}
_IMPLIED = ("pattern", "prefixed", "arrow-stream")  # Other options and formats lead to these.
# These are the choices of `--records`.
RECORD_FORMATS = tuple(
    row.name
    for row in (*_ROWS, TEXT)
    if row.reader and row.kind in ("text", "table") and row.name not in _IMPLIED
)

_SIGNED = [row for row in _ROWS if row.starts or row.test]
_FIRST_TWO = {start[:2] for row in _SIGNED for start in row.starts}


def format_of(head: bytes) -> Format:
    """Return the format whose signature a file's first bytes have, or else `TEXT`."""
    if head[:2] in _FIRST_TWO or 0 in head:  # Most text is known by this alone.
        for row in _SIGNED:
            if (not row.starts or head.startswith(row.starts)) and (not row.test or row.test(head)):
                return row
    return TEXT


def suffixes_of(kind: Kind) -> tuple[str, ...]:
    return tuple(suffix for row in _ROWS if row.kind == kind for suffix in row.suffixes)


def suffix_of(name: str) -> str:
    """Return what a file's name says of its content, under any compression.

    >>> suffix_of("logs/Trees.CSV.gz"), suffix_of("v1.2/trees")
    ('csv', '')
    """
    stem, suffix = os.path.splitext(name.lower())
    return (os.path.splitext(stem)[1] if suffix in _OF_CODECS else suffix)[1:]


def format_by_name(name: str) -> Format:
    """Return the format that a file's name claims, or else `TEXT`."""
    return _BY_SUFFIX.get(suffix_of(name), TEXT)


def opening_of(head: bytes) -> str:
    """Return the first character of a text that is not white space, if its head shows it."""
    first = head.removeprefix(_MARK).lstrip()[:1].decode("latin-1")
    return "" if first in "\0\x1b\xfe\xff\xef" else first


_OF_CODECS = suffixes_of("compressed")
_BY_SUFFIX = {suffix[1:]: row for row in _ROWS for suffix in row.suffixes}
