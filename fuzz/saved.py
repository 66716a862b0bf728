"""The reading of saved counts. A file is refused with a message, or it holds a true ranking.

The first byte of an input says what the rest is. Checksums would stop nearly every change to a
whole file, so the header and the arrays are also given alone, and get checksums that are right.
"""

import json
import shutil
import struct
import zlib
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pyarrow as pa
import saved_format
from oracle import to_bytes
from twins import pick

import fastwc

GUIDES = ["results.saved"]
LONGEST = 4000

TEXT = b"elm oak elm \xc3\xa9 \xff a-token-of-more-than-sixteen-bytes\n"
PAIRS = [(b"elm", 2), (b"oak", 1)]
HEADER = {
    "version": 1,
    "rule": {
        "cut": "pattern",
        "field": [],
        "delimiter": "",
        "quoted": False,
        "pattern": "(\\w+)",
        "group": [1],
        "replace": [["a", "b"]],
        "lower": True,
        "stop_words": ["x"],
        "min_length": 0,
        "ngram": 1,
    },
    "unicode": "14.0.0",
    "input": {"bytes": 12, "lines": 1, "tokens": 3},
    "pruning": {"k": None, "min_count": 1},
    "checksum": saved_format.checksum(PAIRS),
}
ROW = struct.Struct("<qb")  # a count, and where its token ends


def with_header(header):
    counts, tokens = [count for _, count in PAIRS], [token.decode() for token, _ in PAIRS]
    return arrow_file(header, pa.array(tokens, pa.large_string()), counts)


def with_arrays(data):
    length = min(sum(data[:1]) % 8, len(data[1:]) // ROW.size)
    rows, text = [*ROW.iter_unpack(data[1 : 1 + length * ROW.size])], data[1 + length * ROW.size :]
    counts, offsets = [count for count, _ in rows], [0, *(end for _, end in rows)]
    pairs = [(text[a:b], n % 2**64) for (a, b), n in zip(pairwise(offsets), counts, strict=True)]
    totals = HEADER["input"] | {"tokens": sum(counts) % 2**64}
    members = HEADER | {"input": totals, "checksum": saved_format.checksum(pairs)}
    header = json.dumps(members).encode()
    # pyarrow will not write wrong offsets, so they replace right ones in the finished file.
    right = struct.pack(f"<{length + 1}q", *[0] * length, len(text) + 1)
    buffers = [None, pa.py_buffer(right), pa.py_buffer(text + b" ")]
    file = arrow_file(header, pa.Array.from_buffers(pa.large_string(), length, buffers), counts)
    before, _, after = file.rpartition(right)
    return before + struct.pack(f"<{length + 1}q", *offsets) + after if length else file


def arrow_file(header, tokens, counts):
    columns = {"token": tokens, "count": pa.array(counts, pa.int64())}
    columns["token_bytes"] = pa.nulls(len(counts), pa.large_binary())
    metadata = {"fastwc": header, "fastwc.crc32": b"%08x" % zlib.crc32(header)}
    table, sink = pa.table(columns, metadata=metadata), pa.BufferOutputStream()
    with pa.ipc.new_file(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


def check(data):
    path = Path("counts")
    path.unlink(missing_ok=True)  # Earlier counts may still map it.
    path.write_bytes(pick([bytes, with_header, with_arrays], sum(data[:1]))(data[1:]))
    try:
        counts = fastwc.load(path)
    except fastwc.FastwcError:
        return
    rows = counts.most_common()
    assert rows == sorted(rows, key=lambda row: (-row[1], to_bytes(row[0])))
    assert all(count > 0 for _, count in rows)
    assert len(counts) == len(rows)
    doubled = Counter()
    for token, count in rows:
        assert token in counts
        doubled[token] += 2 * count
    Path("text").write_bytes(TEXT)
    try:
        assert (
            dict(fastwc.count([path, shutil.copy(path, f"{path}.copy")]).most_common()) == doubled
        )
        fastwc.count([path, "text"])  # The text is counted by the rule in the header.
    except fastwc.FastwcError:
        return


def seeds():
    Path("text").write_bytes(TEXT)
    for name in ("seed.arrow", "seed.parquet"):
        fastwc.count("text").save(name)
        yield b"\0" + Path(name).read_bytes()
    fields = {"cut": "field", "field": [[1, 2]], "delimiter": " ", "pattern": "", "group": []}
    for rule in ({}, fields, {"cut": "words", "pattern": "", "group": [], "ngram": 2}):
        yield b"\1" + json.dumps(HEADER | {"rule": HEADER["rule"] | rule}).encode()
    yield b"\2\3" + ROW.pack(9, 3) + ROW.pack(1, 6) + ROW.pack(1, 8) + "elmoaké".encode()
