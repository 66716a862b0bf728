"""A part of a Parquet or Arrow file as records."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from operator import add
from typing import Any

import pyarrow as pa

from fastwc.errors import InputError, UsageError
from fastwc.inputs.chunks import FileRange
from fastwc.inputs.context import ReadContext
from fastwc.inputs.formats import arrays, nesting, tables
from fastwc.inputs.formats.json import member_at
from fastwc.inputs.formats.nesting import Path
from fastwc.inputs.formats.rows import as_dicts, python_values, taken
from fastwc.inputs.formats.unnesting import Unnested
from fastwc.inputs.opening import open_file
from fastwc.inputs.records.batch import Batch
from fastwc.inputs.records.binding import Binding, spellings
from fastwc.inputs.records.pairing import ORIGIN, shared_places
from fastwc.inputs.records.rejections import Rejections
from fastwc.tokens.selectors import Selector, Slice


class TablePart:
    def __init__(self, part: FileRange, context: ReadContext) -> None:
        self._part, self._context = part, context
        with self._opened() as table:
            self._schema = table.schema
        self.columns = [*nesting.names_in(self._schema)]
        spec = context.spec
        if spec.reads_all_columns:
            names = self._schema.names
            spec = spec._replace(selectors=tuple(Selector(name, name) for name in names))
        self.spec, self._rows = spec, None
        places = [self._places(selector) for selector in spec.all_selectors]
        # Values that keep their type never enter the batch, which holds text.
        self._typed = {
            number: alternatives[0][0] if alternatives else ()
            for number, alternatives in enumerate(places)
            if spec.keeps_type(number)
        }
        texts = [[] if n in self._typed else found for n, found in enumerate(places)]
        lists = [
            {at for p, _ in found for at in nesting.lists_on(self._schema, p)} for found in texts
        ]
        self._lists = shared_places(lists, spec)
        binding = Binding(texts if all(self._lists.values()) else [*texts, [((ORIGIN,), None)]])
        self._paths, self.choices = binding.keys, binding.choices
        self.declared: set[int] | None = {
            number
            for number, alternatives in enumerate(places)
            if any(".".join(path) in self.columns for path, _ in alternatives)
            or self._typed.get(number)
        }
        skips = context.spec.selection.skip_invalid
        self.rejections = Rejections(part.name, "row", skips, self._rows_before)

    def fill(self, batch: Batch) -> Iterator[int]:
        part, context, done = self._part, self._context, 0
        context.stats.bytes += part.end - part.start
        paths = [*self._paths, *filter(None, self._typed.values())]
        stored = [path for path in paths if path[0] != ORIGIN]
        with self._opened() as table:
            for rows, stored_bytes in table.read(part.start, part.end, stored):
                self.rejections.begin_batch(partial(add, done + 1))
                batch.clear(len(self._paths))
                batch.add_empty(rows.num_rows)
                self._fill_columns(batch, rows)
                self._rows = rows
                yield rows.num_rows
                done += rows.num_rows
                context.advance(stored_bytes)

    def dicts(self, batch: Batch) -> Iterable[dict[str, Any]]:
        rows: Any = self._rows
        if not len(batch):
            return ()
        keys = [selector.text for selector in self.spec.selectors]
        texts = []
        if len(self._typed) < len(keys):
            texts = list(self.spec.scanner.records.dicts(batch, keys, [False] * len(keys)))
        try:
            if len(batch) < rows.num_rows and rows.num_columns:
                rows = taken(rows, [*map(batch.position, range(len(batch)))])
            columns = [
                self._values(rows, self._typed[number], len(batch))
                if number in self._typed
                else [record[key] for record in texts]
                for number, key in enumerate(keys)
            ]
        except pa.ArrowException as error:
            raise InputError(f"{self._part.name}: {error}") from error
        return as_dicts(keys, columns, len(batch))

    def _values(self, rows: Any, path: Path, count: int) -> list[Any]:
        if not path:
            return [None] * count
        values = python_values(nesting.typed_column(rows, path[0]), path[0])
        return [member_at(value, ".".join(path[1:])) for value in values] if path[1:] else values

    def _rows_before(self) -> int:
        with self._opened() as table:
            return table.rows_before(self._part.start)

    def _places(self, selector: Selector) -> list[tuple[Path, Slice | None]]:
        if selector.name is None:
            raise UsageError(f"{self._part.name}: is a table, so name a column, not a field number")
        places: list[tuple[Path, Slice | None]] = []
        for name, characters in spellings(selector, self.columns):
            places += [(path, characters) for path in nesting.paths(self._schema, name)]
        return places

    def _fill_columns(self, batch: Batch, rows: Any) -> None:
        """The values from outside the lists that are unnested come first, so rows share them."""
        unnested, inner = Unnested(rows, self._lists), {}
        for column, path in enumerate(self._paths):
            if path == (ORIGIN,):
                inner[column] = unnested.origins, None
            elif unnested.is_inner(path):
                inner[column] = unnested.follow(path)
            else:
                self._fill_column(batch, column, *nesting.follow(rows, path))
        if inner:
            batch.repeat(unnested.parents)
        for column, (values, owners) in inner.items():
            self._fill_column(batch, column, values, owners)

    def _fill_column(self, batch: Batch, column: int, values: Any, owners: Any) -> None:
        path = self._paths[column]
        if example := nesting.first_member(values.type):
            raise InputError(
                f"{self._part.name}: the column holds an object; "
                f"name a field in it, as in {'.'.join(path)}.{example}"
            )
        scanner = self._context.spec.scanner.records
        scanner.fill_column(batch, column, arrays.texts(values), owners, arrays.are_numbers(values))

    @contextmanager
    def _opened(self) -> Iterator[tables.TableFile]:
        source = self._part.source
        with open_file(source) as file:
            file.check()
            try:
                yield tables.open_table(file, self._context)
            except (pa.ArrowException, OSError, UnicodeError) as error:
                if isinstance(error, InputError):  # A missing file is an OSError too.
                    raise
                kind, cause = str(source.table_format).title(), " ".join(str(error).split())
                raise InputError(f"{source.name}: not a readable {kind} file: {cause}") from error
