from collections.abc import Callable, Iterable, Mapping, Sized

from _fastwc.cut.sink import Sink
from fastwc.rows import Rows
from fastwc.tokens.rule import Rule

class Refiner:
    def __init__(
        self,
        rule: Rule,
        refine_span: Callable[[str], list[str | None]],
        segment: Callable[[bytes], tuple[bytes, Iterable[Sized]]] | None,
        newer_letters: Iterable[tuple[int, int]] = (),
        fold: Callable[[str], str] | None = None,
        mask: Callable[[bytes], bytes] | None = None,
    ) -> None: ...
    def refine_rows(self, rows: Rows) -> Rows: ...

class Translator:
    def __init__(self, mapping: Mapping[int, str]) -> None: ...
    def __call__(self, text: str) -> str: ...

class Divider(Sink):
    def __init__(
        self, divide: Callable[[memoryview], Iterable[bytes]], longest: int, sink: Sink
    ) -> None: ...
