from _fastwc.records.batch import Batch
from _fastwc.values.zones import Offsets

class Bucketer:
    def __init__(
        self,
        seconds: int,
        origin: int,
        months: int,
        earliest: int,
        latest: int,
        by_instant: Offsets,
        by_local: Offsets,
    ) -> None: ...
    def apply(self, batch: Batch, column: int) -> None: ...
