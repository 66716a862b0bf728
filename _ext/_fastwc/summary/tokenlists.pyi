from collections.abc import Callable

from _fastwc.cut.sink import Sink
from _fastwc.records.batch import Batch
from fastwc.regex import Replacer

class TokenLists(Sink):
    def cut_texts(
        self, batch: Batch, columns: int, cut: Callable[[bytes, Sink], None], first: Sink
    ) -> None: ...
    def replace_values(self, batch: Batch, column: int, replacer: Replacer) -> None: ...
    def refine_values(self, batch: Batch, column: int, first: Sink) -> None: ...
