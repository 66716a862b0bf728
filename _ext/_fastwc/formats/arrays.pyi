from typing import Any

from typing_extensions import Buffer

from _fastwc.records.batch import Batch

def join_lines(
    validity: Buffer | None,
    offsets: Buffer,
    data: Buffer,
    wide: bool,
    row: int,
    end: int,
    enough: int,
) -> tuple[bytes, int]: ...
def fill_column(
    batch: Batch, column: int, array: Any, wide: bool, owners: Buffer | None, are_numbers: bool
) -> None: ...
