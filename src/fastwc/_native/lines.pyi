from collections.abc import Callable

from fastwc._native.rows import Rows

def format_rows(
    rows: Rows,
    joints: tuple[bytes, bytes, bytes],
    count_first: bool,
    escape: Callable[[bytes], bytes] | None = None,
    special: bytes = b"",
    special_first: bytes = b"",
) -> memoryview: ...
