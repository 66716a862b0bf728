"""A source is one input as it was when the job began. Its first bytes tell its kind."""

from itertools import chain
from typing import Literal, NamedTuple

from fastwc.errors import InputError
from fastwc.inputs.compression import SIGNATURES, compression_of

Kind = Literal["text", "compressed", "parquet", "arrow", "arrow-stream", "pipe"]
TABLES = {"parquet": "parquet", "arrow": "arrow", "arrow-stream": "arrow"}  # as --records has them

STDIN = "-"
HEAD_BYTES = 512

_ZIP = b"PK\x03\x04"
_TAR, _TAR_AT = (b"ustar\0", b"ustar  \0"), 257
_KNOWN = (*chain(*SIGNATURES.values()), _ZIP, b"PAR1\x15", b"ARROW1\0\0")


class Source(NamedTuple):
    """Every kind but a pipe can be read again."""

    name: str  # as the user knows it
    path: str  # absolute, or a URL, or STDIN
    kind: Kind
    size: int = 0
    modified: int = 0
    inode: int = 0
    head: int = 0  # CRC-32 of the first HEAD_BYTES
    below: str = ""  # its path within the folder that the user named, if it was found in one
    offset: int = 0  # of its first byte in the file: standard input may have been read in part

    @property
    def table_format(self) -> str | None:
        return TABLES.get(self.kind)

    @property
    def is_remote(self) -> bool:
        return not self.path.startswith("/") and self.path != STDIN


def kind_of(name: str, head: bytes) -> Kind:
    if head.startswith(_TAR, _TAR_AT):
        raise InputError(f"{name}: is a tar archive; unpack it, and name the folder")
    if _starts_arrow_stream(head):
        return "arrow-stream"
    if not head.startswith(_KNOWN):
        return "text"
    if head.startswith(_ZIP):
        raise InputError(f"{name}: is a zip archive; unpack it, or pipe it through unzip -p")
    if compression_of(head):
        return "compressed"
    return "parquet" if head.startswith(b"PAR1") else "arrow"


def _starts_arrow_stream(head: bytes) -> bool:
    """It opens with a marker, the size of its schema, and an offset into that."""
    if not head.startswith(b"\xff\xff\xff\xff"):
        return False
    size, offset = (int.from_bytes(head[at : at + 4], "little") for at in (4, 8))
    return size % 8 == 0 and 0 < offset < min(size, 256)
