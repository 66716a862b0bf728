"""A file's first bytes tell its format. Those of compressed data must be inflated first."""

from __future__ import annotations

import zlib
from contextlib import suppress

from fastwc.errors import InputError
from fastwc.inputs.discover.file_filter import FileChoice
from fastwc.inputs.formats import HEAD_BYTES, Format, format_of, opening_of
from fastwc.inputs.sources import LARGE_WINDOW, Source
from fastwc.inputs.storage.compression.inflation import Inflation, inflate
from fastwc.inputs.storage.locations import open_file

# Some codecs give nothing before a whole block, and those of lz4 are up to 4 MiB.
_PREFIXES = (1 << 12, 1 << 19, 5 << 20)


def identify(source: Source, head: bytes, choice: FileChoice) -> Source:
    """Give a source the format that its first bytes show."""
    row = format_of(head)
    if row.kind == "compressed":
        source = source._replace(window=_large_window(row.name, head))
        inner = format_of(head := _inflated_head(source, row.name, head))
        if inner.kind == "archive":
            return source._replace(format=inner.name, compression=row.name)
        if inner.cure and not choice.takes_any:
            row = inner
    if row.cure:
        return source if choice.takes_any else refused(source, row, choice)
    return source._replace(format=row.name, opening=opening_of(head))


def refused(source: Source, row: Format, choice: FileChoice) -> Source:
    """Refuse a file that the user has named. Mark any other, for its reader to leave out."""
    if not source.below and not choice.skip_binary:
        raise InputError(row.refusal(source.name))
    return source._replace(format=row.name, compression="")


def _large_window(compression: str, stored: bytes) -> int:
    from fastwc.inputs.storage.compression.frames import first_window

    return window if (window := first_window(compression, stored)) > LARGE_WINDOW else 0


def _inflated_head(source: Source, compression: str, stored: bytes) -> bytes:
    if compression == "gzip":  # The bytes at hand mostly suffice, and a folder may have thousands.
        with suppress(zlib.error):
            if len(head := zlib.decompressobj(31).decompress(stored, HEAD_BYTES)) == HEAD_BYTES:
                return head
    with open_file(source) as file:
        for size in _PREFIXES:
            head, prefix = b"", file.head(size)
            with suppress(InputError):  # A prefix is truncated; the count will tell of any damage.
                for piece in inflate(iter([prefix]), compression, Inflation(), slow_from=0):
                    if len(head := head + piece) >= HEAD_BYTES:
                        return head
            if size >= source.size:
                break
    return head
