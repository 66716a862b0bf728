"""Tells fastwc's own output from other files by how it starts."""

import codecs
import csv
import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from fastwc.errors import InputError
from fastwc.inputs.sources import STDIN, Source, unbundled

HEAD_BYTES = 1 << 16

# Every line of these formats has a figure at one end, and there is no heading.
_LINES = {
    "tsv": rb".*\t-?\d[\d.e+-]*\t*|.*\t(text|number|time( of day)?|boolean|empty)\t\d+\t\d+\t.*",
    "token-tsv": rb".*\t\d+",
    "vocab": rb".* \d+",
    "word2vec": rb".* \d+",
}
_FIGURE = r"g2|token_bytes|(sum|distinct|min|mean|p\d\d|max)(\(.*\))?"
# Totals by group, columns, comparisons and benchmarks have no `count`. Headings may differ.
_OTHER_HEADINGS = (
    {"lines", "tokens", "distinct"},
    {"records", "tokens", "distinct"},
    {"column", "kind", "filled"},
    {"count_a", "count_b", "g2"},
    {"count A", "count B", "G²"},
    {"kernel", "mb_per_second", "peak_mb"},
    {"path", "MB/s", "peak MB"},
)


def is_output(path: str, format: str) -> bool:
    """Whether a file starts as a result or a plot in that format does."""
    with open(path, "rb") as file:
        head = file.read(HEAD_BYTES)
    if format in ("png", "svg"):
        return b"Software\0fastwc" in head or b"<dc:title>fastwc</dc:title>" in head
    if format == "tokenizer.json":
        from fastwc.tokens.models.byte_level import START

        return head.startswith(START.encode())
    if format == "tsv" and _are_counts(_lines(head)):
        return True
    if format in _LINES:
        return all(re.fullmatch(_LINES[format], line) for line in _lines(head) or [b""])
    with suppress(ValueError, csv.Error):
        names = _columns(path, format, head)
        if names == ["name", "value"]:  # Many a file has this heading, but only `stats` this row.
            return bool(re.match(rb'.*(\n|"name": ")bytes\b', head))
        # A table puts any text that is too long after the count.
        if format == "table" and "count" in names:
            return (
                "share" in names
                or "token" in names
                or "█".encode() in head
                or _are_our_columns(names)
            )
        return _are_our_columns(names)
    return False


def format_of_counts(head: bytes) -> str | None:
    """Return "TSV" or "CSV" if a text starts as ranked counts do in that format."""
    if re.match(rb"(\xef\xbb\xbf)?token,count[\r\n]", head):
        return "CSV"
    rows = [re.match(rb"([1-9]\d{0,18})\t", line) for line in _lines(head[:HEAD_BYTES])]
    counts = [int(row[1]) for row in rows if row]
    is_ranked = len(counts) == len(rows) and counts == sorted(counts, reverse=True)
    return "TSV" if rows and is_ranked else None


def refuse_counts_as_text(sources: Iterable[Source]) -> None:
    """Refuse a file that the user named, if its counts would be taken for words."""
    for source in unbundled(source for source in sources if not source.below):
        if source.kind == "text" and source.is_local_file and source.path != STDIN:
            with suppress(OSError), open(source.path, "rb") as file:
                if format := format_of_counts(file.read(HEAD_BYTES)):
                    raise not_saved(source.name, format)


def not_saved(name: str, format: str) -> InputError:
    return InputError(
        f"{name}: is counts as {format}, which lack their token rule; "
        "count the text again with -o FILE.arrow, and give that file"
    )


def _are_counts(lines: list[bytes]) -> bool:
    """Whether lines are counts in one of their orders. A table that starts with an id is not."""
    rows = [row.groups() for line in lines if (row := re.fullmatch(rb"([1-9]\d*)\t(.*)", line))]
    counts, tokens = [int(count) for count, _ in rows], [token for _, token in rows]
    if not rows or len(rows) < len(lines):
        return False
    if counts == sorted(counts, reverse=True):
        return True
    are_words = not any(b" " in token or b"\t" in token for token in tokens)
    may_be_ids = counts == sorted(set(counts))
    return not may_be_ids and (are_words or counts == sorted(counts) or tokens == sorted(tokens))


def _lines(head: bytes) -> list[bytes]:
    """Return the whole lines. A first one that is longer than the head is taken as it is."""
    *whole, rest = head.split(b"\n")
    is_cut = len(head) >= HEAD_BYTES and whole
    return whole if is_cut or not rest else [*whole, rest]


def _columns(path: str, format: str, head: bytes) -> list[str]:
    if format in ("arrow", "parquet"):
        import pyarrow as pa
        from pyarrow import parquet

        with open(path, "rb") as file:
            schema = (
                pa.ipc.open_file(file).schema if format == "arrow" else parquet.read_schema(file)
            )
        return list(schema.names)
    first = head.removeprefix(codecs.BOM_UTF8).partition(b"\n")[0].decode()
    if format == "jsonl":
        return list(json.loads(first)) if first.startswith('{"') else []
    if format == "table":
        return re.split("  +", first.strip())
    return next(csv.reader([first]))


def _are_our_columns(names: Sequence[str]) -> bool:
    if "count" in names[1:]:
        return all(re.fullmatch(_FIGURE, name) for name in names[names.index("count", 1) + 1 :])
    return any(headings <= set(names) for headings in _OTHER_HEADINGS)
