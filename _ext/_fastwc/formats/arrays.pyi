from typing import Any

from typing_extensions import Buffer

from _fastwc.records.batch import Batch

def join_lines(array: Any, wide: bool, row: int, enough: int) -> tuple[bytes, int]: ...
def fill_column(
    batch: Batch, column: int, array: Any, wide: bool, owners: Buffer | None, are_numbers: bool
) -> None: ...
def fill_from_dictionary(
    batch: Batch, column: int, array: Any, wide: bool, places: Any, are_numbers: bool
) -> None: ...
def add_weighted(batch: Batch, array: Any, wide: bool, places: Any, are_numbers: bool) -> None: ...
