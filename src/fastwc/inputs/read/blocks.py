"""Text in blocks that end just after a separator, from a memory map or from a stream."""

from __future__ import annotations

import codecs
import mmap
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from fastwc.errors import InputError
from fastwc.inputs.storage.files import LocalFile
from fastwc.tokens.cuts import ESC, ESCAPE_REACH, LIMIT, LONGEST_SEPARATOR, Cuts
from fastwc.tokens.text import Bytes

BLOCK = 1 << 18  # Each step finds the block still in the L2 cache.
RECORD_BLOCK = 2 * BLOCK  # Records have more steps in Python, whose cost is for each block.
LARGEST_TEXT = 8 * BLOCK  # More text than this in one batch of records is cut into blocks again.
_RELEASE = 8 << 20  # Mapped pages are let go in steps of this size, to keep the process small.

Join = Callable[[Bytes, Bytes, int], Any]  # makes a block of some bytes and a piece up to its cut


def whole(text: bytes, cuts: Cuts) -> bytes:
    """Make one block of a source that is no larger than a block."""
    if not cuts.ends_lines:
        return text
    text = text.removeprefix(codecs.BOM_UTF8)
    return text if not text or text[-1] in b"\r\n" else text + b"\n"


def sliced(pieces: Iterable[Bytes], size: int) -> Iterator[bytes]:
    return (bytes(piece[n : n + size]) for piece in pieces for n in range(0, len(piece), size))


def recut(
    pieces: Iterable[Bytes], cuts: Cuts, name: str, size: int = BLOCK, join: Join | None = None
) -> Iterator[bytes]:
    """Make blocks of about `size` bytes from pieces of any size."""
    views = (
        memoryview(piece)[n : n + size] for piece in pieces for n in range(0, len(piece), size)
    )
    return from_pieces(views, cuts, name, join=join or joined)


def joined(start: Bytes, piece: Bytes, cut: int) -> bytes:
    return b"".join([start, memoryview(piece)[:cut]]) if start else bytes(piece[:cut])


def from_pieces(
    pieces: Iterable[Bytes],
    cuts: Cuts,
    name: str,
    offset: int = 0,
    final: bool = True,
    join: Join = joined,
) -> Iterator[bytes]:
    """Recut pieces that begin at `offset`. If `final`, they reach the end of the source."""
    held = bytearray()
    in_line = False
    for piece in pieces:
        is_apart = len(held) + len(piece) <= LIMIT and ESC not in held[-ESCAPE_REACH:]
        if is_apart and (cut := cuts.last(piece, 0, len(piece))):
            # This is the usual case. Its one copy may overwrite the piece.
            start, held = held, bytearray(piece[cut:])
            block = join(start, piece, cut)
        else:
            searched = max(len(held) - LONGEST_SEPARATOR, 0)
            held += piece
            if len(held) > LIMIT and cuts.is_too_long(held, 0):
                raise _too_long(name, cuts, offset)
            if not (cut := cuts.last(held, searched, len(held))):
                continue
            block = bytes(memoryview(held)[:cut])
            del held[:cut]
        offset += len(block)
        in_line = block[-1] not in b"\r\n"
        yield block
    if len(held.removesuffix(b"\r")) > LIMIT:
        raise _too_long(name, cuts, offset)
    if final and cuts.ends_lines and (held[-1] != ord("\r") if held else in_line):
        held += b"\n"
    if held:
        yield bytes(held)


def from_map(
    file: LocalFile, start: int, end: int, cuts: Cuts, block: int = BLOCK
) -> Iterator[Bytes]:
    """Yield a range of a file, without copying it if it can be mapped. Both edges are cuts."""
    if not (mapping := file.map(start, end)):
        name, size = file.source.name, file.source.size
        yield from from_pieces(file.pieces(start, end), cuts, name, start, end == size)
        return
    mapped, base = mapping
    mapped.madvise(mmap.MADV_SEQUENTIAL)
    view, position, released = memoryview(mapped), start - base, 0
    while position < len(view):
        cut = cuts.last(view, position, position + block)
        if cut is None:
            if cuts.is_too_long(view, position):
                raise _too_long(file.source.name, cuts, base + position)
            cut = cuts.next(view, position)
        if cut is None or (cut == len(view) and view[-1] != ord("\n")):
            break
        yield view[position:cut]
        position = cut
        if position - released >= _RELEASE:
            mapped.madvise(mmap.MADV_DONTNEED, released, _RELEASE)
            released += _RELEASE
    tail, final = view[position:], end == file.source.size
    if final and cuts.ends_lines and 0 < len(tail) <= LIMIT and tail[-1] != ord("\r"):
        yield b"".join([tail, b"\n"])  # The tail may be one long line, so it is copied only once.
    else:
        yield from from_pieces([bytes(tail)], cuts, file.source.name, base + position, final)


def _too_long(name: str, cuts: Cuts, offset: int) -> InputError:
    return InputError(
        f"{name}: the {cuts.unit} at byte {offset} is longer than the limit of {LIMIT >> 20} MiB"
        + cuts.cure
    )
