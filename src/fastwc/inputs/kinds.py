"""A file's first bytes tell its kind. Those of a compressed archive must be inflated first."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from fastwc.errors import InputError
from fastwc.inputs.compression import compression_of, inflate
from fastwc.inputs.files import File
from fastwc.inputs.sources import ARCHIVES, HEAD_BYTES, Source, kind_of

# A file such as `a.log.bz2` is not looked into here, where only one process would do the work.
TEXT_SUFFIXES = (".txt", ".log", ".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xml")
# Some codecs give nothing before a whole block, and those of lz4 are up to 4 MiB.
_PREFIXES = (1 << 12, 1 << 18, 5 << 20)


def identify(source: Source, head: bytes, open_file: Callable[[Source], File]) -> Source:
    """Give its kind to a source that has been taken for text."""
    kind = kind_of(head)
    if kind == "compressed" and not source.name.rpartition(".")[0].endswith(TEXT_SUFFIXES):
        compression = str(compression_of(head))
        with open_file(source) as file:
            inner = kind_of(_inflated_head(file, compression))
        if inner in ARCHIVES:
            return source._replace(kind=inner, compression=compression)
    return source if kind in ("text", "refused") else source._replace(kind=kind)


def _inflated_head(file: File, compression: str) -> bytes:
    head = b""
    for size in _PREFIXES:
        head, prefix = b"", file.read(0, min(size, file.source.size))
        with suppress(InputError):  # A prefix is truncated; and the count will tell of any damage.
            for piece in inflate(iter([prefix]), compression, "", slow_from=0):
                if len(head := head + piece) >= HEAD_BYTES:
                    return head
        if size >= file.source.size:
            break
    return head
