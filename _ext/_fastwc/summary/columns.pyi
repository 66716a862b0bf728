from collections.abc import Sequence
from typing import Any

from fastwc.counting.line_formats import TableFormat
from fastwc.counting.measures.layout import Layout
from fastwc.rows import Rows

def split(rows: Rows, layout: Layout) -> list[Any]: ...

class TableWriter:
    def __init__(self, format: TableFormat, layout: Layout) -> None: ...
    def lines(self, columns: Sequence[Rows | memoryview]) -> memoryview: ...
