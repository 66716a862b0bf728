"""A file that is not text is refused if the user has named it, and else left out."""

from __future__ import annotations

from fastwc.errors import InputError
from fastwc.inputs.formats import format_of
from fastwc.inputs.selection import Selection
from fastwc.inputs.sources import Source

NUL_REACH = 1 << 16  # A NUL within this much of a file's text shows that it is binary.


def is_left_out(source: Source, text: bytes, selection: Selection) -> bool:
    """Judge a source by the start of its text, or raise an `InputError` if it is refused."""
    skips, head = selection.files.skip_binary, text[:NUL_REACH]
    if selection.keeps_bytes and not skips:
        return False
    row = format_of(head)
    if 0 in head:
        from fastwc.inputs.read.cleaning import drop_padding

        head = drop_padding(head, starts_line=True)
    if not row.cure and 0 not in head:
        return False
    if source.below or skips:
        return True
    raise InputError(
        row.refusal(source.name)
        if row.cure
        else f"{source.name}: has NUL bytes, so it is not text; if it is UTF-16 with no byte order "
        "mark, give `--encoding utf-16-le`; `--skip-binary` leaves it out, and `--encoding utf-8` "
        "counts its bytes as they are; tr -d '\\0' mends a log that a crash has padded"
    )
