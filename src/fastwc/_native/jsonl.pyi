from collections.abc import Callable

from typing_extensions import Buffer

def pick_field(
    kernel: str, block: Buffer, key: bytes, pick_line: Callable[[int, int], bytes]
) -> tuple[memoryview, bool | None]: ...
