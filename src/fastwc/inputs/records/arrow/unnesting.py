"""The lists of a table that several selectors go into, as a row for each element."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from fastwc.inputs.records.arrow import arrays, nesting
from fastwc.inputs.records.arrow.nesting import Path


class Unnested:
    """The rows that an Arrow batch becomes. `lists` is what `binding.shared_places` gave."""

    def __init__(self, rows: Any, lists: Mapping[Path, bool]) -> None:
        self._rows = rows
        # For the batch and for each list, the number of its element in each row, or else -1.
        self._elements: dict[Path, Any] = {(): np.arange(rows.num_rows if lists else 0)}
        self._origins = self._elements[()]
        # Lists that give records come first, so that the rows of one origin follow each other.
        for path in sorted(lists, key=lambda path: (not lists[path], len(path), path)):
            outer = self._list_around(path)
            _, owners = nesting.follow(rows, path, len(outer))
            if owners is not None:
                parents, elements = _joined(self._elements[outer], owners, least=1)
                self._elements = {key: old[parents] for key, old in self._elements.items()}
                self._elements[path] = elements
                self._origins = np.arange(len(parents)) if lists[path] else self._origins[parents]

    @property
    def parents(self) -> Any:
        """The row of the batch that each row is from."""
        return self._elements[()]

    @property
    def origins(self) -> Any:
        return arrays.from_integers(self._origins)

    def is_inner(self, path: Path) -> bool:
        return bool(self._list_around(path))

    def follow(self, path: Path) -> tuple[Any, Any]:
        """Return the values at a path in a list, and the row of each."""
        outer = self._list_around(path)
        values, owners = nesting.follow(self._rows, path, len(outer))
        owners = np.arange(len(values)) if owners is None else owners
        rows, items = _joined(self._elements[outer], owners, least=0)
        return nesting.take(values, arrays.from_integers(items)), rows

    def _list_around(self, path: Path) -> Path:
        return max((start for start in self._elements if path[:-1][: len(start)] == start), key=len)


def _joined(elements: Any, owners: Any, least: int) -> tuple[Any, Any]:
    """Pair each row with each item that its element owns. Return the rows, and the items.

    `owners` is ascending. With `least` at 1, a row that has no item gets the item -1.
    """
    first = np.searchsorted(owners, elements, "left")
    owned = np.searchsorted(owners, elements, "right") - first
    counts = np.maximum(owned, least)
    rows = np.repeat(np.arange(len(elements)), counts)
    items = np.arange(len(rows)) + (first - (np.cumsum(counts) - counts))[rows]
    return rows, np.where(owned[rows] > 0, items, -1)
