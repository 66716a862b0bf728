"""The methods that every result has."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any

from fastwc.counting.query import Example
from fastwc.results.table import Table
from fastwc.results.write import formats
from fastwc.runtime import atomic
from fastwc.tokens.text import Bytes


class Result:
    """A result gives its `_table`, from which all of these are made."""

    # With `examples=N`, each row's first places. A row is known by its token, or its keys' tuple.
    examples: Mapping[Any, Sequence[Example]] = MappingProxyType({})

    def to_arrow(self) -> Any:
        """Return a `pyarrow.Table`."""
        from fastwc.results.write import arrow

        return arrow.to_table(self._table())

    def to_pandas(self) -> Any:
        """Return a `pandas.DataFrame`. This needs the `pandas` extra."""
        from fastwc.results.write import arrow

        return arrow.to_pandas(arrow.to_table(self._table()))

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Write a file in the format of its extension."""
        format = formats.choose(path, format)
        with atomic.replacing(os.path.expanduser(path)) as draft:
            if format in formats.SAVED_FORMATS and self._has_examples:
                # Saved counts have no room for examples, so this writes a plain table.
                Result._write_arrow(self, draft, format)
            elif format in formats.SAVED_FORMATS:
                self._write_arrow(draft, format)
            else:
                with open(draft, "wb") as file:
                    file.writelines(self._text(format))

    def _table(self) -> Table:
        raise NotImplementedError

    @property
    def _has_examples(self) -> bool:
        return "examples" in vars(self)

    def _table_to_write(self, format: str) -> Table:
        if not self._has_examples:
            return self._table()
        from fastwc.results import examples

        formats.check_holds(format, ["`--examples`"])
        return examples.flat(self._table(), self.examples)

    def _write_arrow(self, path: str, format: str) -> None:
        from fastwc.results.write import arrow

        arrow.write(path, format, arrow.stream(self._table_to_write(format)))

    def _text(self, format: str, kernel: str = "auto") -> Iterator[Bytes]:
        if format == "table":
            return (f"{line}\n".encode() for line in self._lines())
        return formats.lines(format, self._table_to_write(format), kernel)

    def _lines(self) -> Iterable[str]:
        """Yield the lines of the table for a terminal."""
        from fastwc.results.display import grid, terminal

        return terminal.table(grid.of(self._table(), self.examples))
