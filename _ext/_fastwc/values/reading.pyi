from collections.abc import Iterable

from _fastwc.records.batch import Batch
from _fastwc.values.form import Form

class ColumnReader:
    def __init__(
        self,
        forms: Iterable[Form],
        rivals: Iterable[Form],
        typed: Form | None,
        mark: str | None,
        is_strict: bool,
        is_summed: bool,
    ) -> None: ...
    def apply(self, batch: Batch, column: int) -> None: ...
