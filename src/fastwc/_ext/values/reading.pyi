from collections.abc import Iterable

from fastwc._ext.records.batch import Batch
from fastwc._ext.values.form import Form

class Reader:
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
