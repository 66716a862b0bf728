"""What the reader needs of a part of a chunk, whether it is text or a table."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Protocol

from fastwc.inputs.records.batch import Batch, Choice
from fastwc.inputs.records.rejections import Rejections


class RecordPart(Protocol):
    columns: list[str]  # to show when one is not found
    choices: list[list[Choice]]  # for each selector, the columns of the batch that may hold it
    declared: set[int] | None  # the selectors that its header or schema has, if it has either
    rejections: Rejections

    def fill(self, batch: Batch) -> Iterator[int]:
        """Fill the batch again and again. Each time, yield how many lines or rows that took."""
