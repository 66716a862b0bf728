from collections.abc import Iterable
from typing import Any

from fastwc.rows import Rows

def frequencies(row_blocks: Iterable[tuple[Any, Rows]], tokens: int) -> memoryview: ...
def fill(
    row_blocks: Iterable[tuple[Any, Rows]], width: int, data: Any, indices: Any, starts: Any
) -> None: ...
def texts(rows: Rows) -> list[str]: ...
