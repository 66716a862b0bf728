"""What the reader needs of a part of a chunk, whether it is text or a table."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, Protocol, TypeAlias

from fastwc.base.tuples import NamedTuple
from fastwc.inputs.context import ReadSpec
from fastwc.inputs.records.batch import Batch, Choice
from fastwc.inputs.records.rejections import Rejections
from fastwc.tokens.selectors import Step

# For each of a spec's `all_selectors`, its steps after any slice. It is empty if none has any.
SettledSteps: TypeAlias = tuple[tuple[Step, ...], ...]


class Filling(NamedTuple):
    """What was read to fill a batch once."""

    lines: int  # or rows of a table
    failed: int = 0  # the records that were left out, since they fail a condition
    repeats: int = 0  # the records that an equal one in the batch stands for


class RecordPart(Protocol):
    spec: ReadSpec  # the job's; if that reads all columns, with a selector for each
    columns: list[str]  # to show when one is not found
    # For each selector, the columns of the batch that may hold it. One more is `binding.ORIGIN`.
    choices: list[list[Choice]]
    declared: set[int] | None  # the selectors that its header or schema has, if it has either
    rejections: Rejections
    steps: SettledSteps

    @property
    def may_end_in_total(self) -> bool:
        """False if the last row of the file is known to be no total."""

    def fill(self, batch: Batch) -> Iterator[Filling]:
        """Fill the batch again and again, and yield after each time."""

    def column_names(self) -> list[str]:
        """Name the columns with text, or the `other_keys` that the records have had so far."""

    def dicts(self, batch: Batch) -> Iterable[dict[str, Any]]:
        """Give the records that are left of the last filling, if the spec `gives_dicts`."""
