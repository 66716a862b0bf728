"""Saved counts as docs/saved-counts.md defines them, with no code of fastwc's.

The tests of the native modules use the checksum, and must not import pyarrow.
"""

import json
import zlib


def row_digest(token, count):
    padded = token + bytes(8 - len(token) % 8)
    words = [int.from_bytes(padded[at : at + 8], "little") for at in range(0, len(padded), 8)]
    state = 0
    for word in [count, len(token), *words]:
        state = (state ^ word) * 0x9E3779B97F4A7C15 % 2**64
        state ^= state >> 32
    return state


def checksum(pairs):
    return f"{sum(row_digest(*pair) for pair in pairs) % 2**64:016x}"


def read(path):
    """Return a file's header and its `(bytes, count)` rows, having checked both checksums."""
    import pyarrow as pa
    from pyarrow import parquet

    is_arrow = path.read_bytes().startswith(b"ARROW1")
    table = pa.ipc.open_file(path).read_all() if is_arrow else parquet.read_table(path)
    rows = table.to_pylist()
    pairs = [(row["token_bytes"] or row["token"].encode(), row["count"]) for row in rows]
    text = table.schema.metadata[b"fastwc"]
    assert table.schema.metadata[b"fastwc.crc32"] == b"%08x" % zlib.crc32(text)
    header = json.loads(text)
    assert header.pop("checksum") == checksum(pairs)
    return header, pairs


def write(path, header, pairs, batch_rows=None):
    """Write rows of valid text as another program might, with a checksum that is right for them."""
    import pyarrow as pa
    from pyarrow import parquet

    columns = {
        "token": pa.array([token.decode() for token, _ in pairs], pa.string()),
        "count": pa.array([count for _, count in pairs], pa.int64()),
        "token_bytes": pa.nulls(len(pairs), pa.binary()),
    }
    text = json.dumps(header | {"checksum": checksum(pairs)}, indent=1).encode()
    metadata = {"fastwc": text, "fastwc.crc32": b"%08x" % zlib.crc32(text)}
    table = pa.table(columns, metadata=metadata)
    if path.suffix == ".parquet":
        parquet.write_table(table, path, row_group_size=batch_rows)
    else:
        with pa.ipc.new_file(path, table.schema) as writer:
            writer.write_table(table, batch_rows)
    return path
