from typing import Protocol

from _fastwc.cut.sink import Sink
from _fastwc.documents.boundaries import DocumentSink

class Fragments(Protocol):
    def open(self) -> Sink: ...
    def close(self, document: int) -> None: ...

class TokenSet(DocumentSink):
    def __init__(
        self, counter: Sink, fragments: Fragments | None, may_continue: bool, seed: int, memory: int
    ) -> None: ...
    def flush(self) -> None: ...
