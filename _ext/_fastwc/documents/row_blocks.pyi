from collections.abc import Callable

from _fastwc.documents.boundaries import DocumentSink
from fastwc.rows import Rows

class RowBlockWriter(DocumentSink):
    def __init__(self, write: Callable[[Rows, Rows], None], seed: int, memory: int) -> None: ...
    def flush(self) -> None: ...
