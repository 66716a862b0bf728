from typing import Any

from _fastwc.records.batch import Batch
from _fastwc.values.zones import Offsets

def fill_counts(
    batch: Batch, column: int, array: Any, places: int, zone: Offsets | None
) -> None: ...
def fill_floats(batch: Batch, column: int, array: Any) -> None: ...
def float_texts(array: Any) -> tuple[memoryview, memoryview]: ...
