from collections.abc import Iterator, Sequence
from typing import Any

from _fastwc.records.batch import Batch

class Dicts(Iterator[dict[str, Any]]):
    def __init__(
        self, batch: Batch, keys: Sequence[str] | None, are_json: Sequence[bool]
    ) -> None: ...
    def __next__(self) -> dict[str, Any]: ...
