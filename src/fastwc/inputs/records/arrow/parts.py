"""A part of a Parquet or Arrow file as records."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, cached_property, partial, reduce
from operator import add, and_
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from fastwc.errors import InputError, UsageError
from fastwc.inputs.context import ReadContext
from fastwc.inputs.read.chunks import FileRange
from fastwc.inputs.records.arrow import arrays, nesting, tables
from fastwc.inputs.records.arrow.dicts import as_dicts, python_values, taken
from fastwc.inputs.records.arrow.nesting import Path
from fastwc.inputs.records.arrow.unnesting import Unnested
from fastwc.inputs.records.batch import Batch
from fastwc.inputs.records.binding import ORIGIN, Binding, shared_places, spellings
from fastwc.inputs.records.json.grammar import member_at
from fastwc.inputs.records.parts import Filling, SettledSteps
from fastwc.inputs.records.rejections import Rejections
from fastwc.inputs.records.values import steps, totals
from fastwc.inputs.records.values.composition import Composed, Composer
from fastwc.inputs.storage.locations import open_file
from fastwc.tokens.selectors import Selector, Slice

if TYPE_CHECKING:
    from fastwc.inputs.records.values.spellings import Spelling
    from fastwc.inputs.records.where.comparison import Comparison

_ROW_BYTES = 32
_BATCHES_UNTESTED = 15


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
        self.spec, self._rows, self._batches_untested = spec, None, 0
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
        self._texts: list[list[tuple[Path, Slice | None]]] = (
            texts if all(self._lists.values()) else [*texts, [((ORIGIN,), None)]]
        )
        self.steps: SettledSteps = ()
        self._bind()
        if spec.has_steps:
            mixed = [False] * len(places)
            settled = part.source.held and part.source.held.steps
            self.steps = settled or steps.settle(part.source, self._sampler(), spec, "", mixed)
            self._bind()
        self.declared: set[int] | None = {
            number
            for number, alternatives in enumerate(places)
            if any(".".join(path) in self.columns for path, _ in alternatives)
            or self._typed.get(number)
        }
        skips = context.spec.selection.skip_invalid
        self.rejections = Rejections(part.name, "row", skips, self._rows_before)

    @property
    def read_paths(self) -> list[Path]:
        return self._stored([*self._paths, *filter(None, self._typed.values())])

    def column_names(self) -> list[str]:
        return [*filter(self._has_text, self.columns)]

    def _has_text(self, name: str) -> bool:
        """Whether one of `columns` has values that can be text, as a map or a geometry has not."""
        empty = pa.RecordBatch.from_arrays(
            [pa.nulls(0, field.type) for field in self._schema], schema=self._schema
        )
        try:
            values, _ = nesting.follow(empty, nesting.paths(self._schema, name)[0])
            return not nesting.first_member(values.type) and arrays.texts(values) is not None
        except (InputError, pa.ArrowInvalid):  # The latter is for a name that several have.
            return False

    def fill(self, batch: Batch) -> Iterator[Filling]:
        part, context, done = self._part, self._context, 0
        context.stats.bytes += part.end - part.start
        with self._opened() as table:
            for rows, stored_bytes in table.read(part.start, part.end, self.read_paths):
                self.rejections.begin_batch(partial(add, done + 1))
                self._rows = rows
                yield self._fill(batch, rows)
                done += rows.num_rows
                context.advance(stored_bytes)

    @cached_property
    def may_end_in_total(self) -> bool:
        """A total needs the sum of every row. So look at the last, where that is cheap."""
        spec, batch = self.spec, self.spec.scanner.records.new_batch()
        readings = [steps.reading_in(self.steps, n) for n in range(len(spec.selectors))]
        keys = [n for n, reading in enumerate(readings) if not (reading and reading.is_summed)]
        if len(keys) == len(readings):
            return False
        if self._lists or not all(self.choices[n] and not self.steps[n] for n in keys):
            return True
        columns = self._columns_of(keys)
        with self._opened() as table:
            row = table.last_row(self._stored(self._paths[column] for column in columns))
            if row is None:
                return True
            self._fill_columns(batch, row, columns)
        self._strip(batch)
        batch.select([self.choices[n] for n in keys])
        return totals.is_key_of_total(batch.row(0))

    def _fill(self, batch: Batch, rows: Any) -> Filling:
        count = rows.num_rows
        if self._is_plain_count:
            values, owners = nesting.follow(rows, self._paths[0], keeps_dictionary=True)
            if owners is None and (encoded := arrays.encoded(values)):
                batch.clear(1)
                self.spec.scanner.records.add_weighted(batch, *encoded)
                return Filling(count, repeats=count - len(batch))
        if (positions := self._passing(rows)) is not None:
            with suppress(pa.ArrowNotImplementedError):  # pyarrow cannot take from views.
                passing = arrays.take(rows, arrays.from_positions(positions))
                self._fill_columns(batch, passing)
                batch.move_to(positions)
                return Filling(count, failed=count - passing.num_rows)
        self._fill_columns(batch, rows)
        return Filling(count)

    @cached_property
    def _is_plain_count(self) -> bool:
        """Whether the values of one column are only counted, so that their order is no matter."""
        spec = self.spec
        has_one = len(spec.all_selectors) == len(self._paths) == 1 and not spec.has_steps
        return has_one and spec.gives_values and self._context.may_weigh

    def _strip(self, batch: Batch) -> None:
        if self.spec.selection.strip_ansi:
            self.spec.scanner.cleaning.strip_values(batch)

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

    def _bind(self) -> None:
        """A column whose values a step reads is apart from one that gives the same ones as text."""

        def spelling(number: int, characters: Slice | None) -> Spelling | None:
            reading = steps.reading_in(self.steps, number) if number < len(self.steps) else None
            return None if not reading or characters or reading.is_tolerant else reading.spelling

        binding = Binding[tuple[Path, Any]](
            [
                [((path, spelling(number, cut)), cut) for path, cut in places]
                for number, places in enumerate(self._texts)
            ]
        )
        self._paths, self.choices = [path for path, _ in binding.keys], binding.choices
        self._spellings = [spelling for _, spelling in binding.keys]

    def _stored(self, paths: Iterable[Path]) -> list[Path]:
        return [path for path in paths if path[0] != ORIGIN]

    def _columns_of(self, selectors: Iterable[int]) -> set[int]:
        return {choice.column for number in selectors for choice in self.choices[number]}

    def _sampler(self) -> steps.Sampler:
        """A table's head is its first rows, as many as text of that size might well have."""
        from fastwc.inputs.records.values.spellings import Sample

        batch = self.spec.scanner.records.new_batch()

        @cache
        def sample(number: int, size: int) -> Sample:
            columns, found, left = self._columns_of([number]), Sample(), size // _ROW_BYTES
            paths = self._stored(self._paths[column] for column in columns)
            if not columns or self._are_numbers(number):
                return Sample(numbers=b"1\n" if columns else b"")
            with self._opened() as table:
                for rows, _ in table.read(0, self._part.source.size, paths):
                    self._fill_columns(batch, rows.slice(0, left), columns)
                    self._strip(batch)
                    batch.select([self.choices[number]])
                    found, left = found.plus(*batch.sample(0)), left - rows.num_rows
                    if left <= 0 or sum(map(len, found)) >= size:
                        break
            return found

        return sample

    def _are_numbers(self, number: int) -> bool:
        """Whether the schema alone settles a selector's spelling, so that no page need be read."""
        step: Any = self.spec.all_selectors[number].later_steps[0]
        match self._texts[number]:
            case [((name,), None)] if step.kinds[0] == "number":
                field = self._schema.field(nesting.member(self._schema, name))
                return arrays.are_numbers(field) and not field.metadata
        return False

    def _passing(self, rows: Any) -> bytes | None:
        """Test the conditions before the other columns are filled, as long as most rows fail.

        Return the positions of the rows that may pass. They are tested again with the others.
        """
        spec = self.spec
        own = [number for number in dict.fromkeys(spec.tested_columns) if self.choices[number]]
        if not own or self._lists or spec.selection.period or self.may_end_in_total:
            return None
        if self._batches_untested:
            self._batches_untested -= 1
            return None
        run = steps.reused(self._part.name, self.steps, spec, self._context)
        masks = [self._may_pass(rows, *test) for test in run.comparisons]
        if masks := [mask for mask in masks if mask is not None]:
            positions: bytes = np.flatnonzero(reduce(and_, masks)).astype(np.uint32).tobytes()
        else:
            batch = self._context.reused("tested", spec.scanner.records.new_batch)
            self._fill_columns(batch, rows, self._columns_of(own))
            self._strip(batch)
            Composer(self, self._context.reused("composed", Composed)).select(batch)
            run.filter(batch, own)
            positions = batch.all_positions()
        if len(positions) // 4 > rows.num_rows // 2:
            self._batches_untested = _BATCHES_UNTESTED
        return positions

    def _may_pass(self, rows: Any, number: int, comparison: Comparison) -> Any:
        match self.choices[number]:
            case [(column, None)] if spelling := self._spellings[column]:
                from fastwc.inputs.records.arrow import bounds

                values, owners = nesting.follow(rows, self._paths[column])
                is_read_at_once = owners is None and len(self.steps[number]) == 1
                if is_read_at_once and (amounts := arrays.amounts(values, spelling)):
                    return bounds.may_pass(amounts, comparison)
        return None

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

    def _fill_columns(self, batch: Batch, rows: Any, columns: Container[int] | None = None) -> None:
        """Fill all columns, or some, whose lists then stay lists.

        The values from outside the lists that are unnested come first, so rows share them.
        """
        batch.clear(len(self._paths))
        batch.add_empty(rows.num_rows)
        unnested, inner = Unnested(rows, self._lists if columns is None else {}), {}
        for column, path in enumerate(self._paths):
            if columns is not None and column not in columns:
                continue
            if path == (ORIGIN,):
                inner[column] = unnested.origins, None
            elif unnested.is_inner(path):
                inner[column] = unnested.follow(path)
            else:
                is_text = not self._spellings[column]
                values, owners = nesting.follow(rows, path, keeps_dictionary=is_text)
                self._fill_column(batch, column, values, owners)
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
        spelling = self._spellings[column] if owners is None else None
        if spelling and (amounts := arrays.amounts(values, spelling)):
            scanner.fill_amounts(batch, column, *amounts)
        elif owners is None and (encoded := arrays.encoded(values)):
            scanner.fill_from_dictionary(batch, column, *encoded)
        else:
            scanner.fill_column(
                batch, column, arrays.texts(values), owners, arrays.are_numbers(values)
            )

    @contextmanager
    def _opened(self) -> Iterator[tables.TableFile]:
        source = self._part.source
        if source.held:
            try:
                yield source.held
            except pa.ArrowException as error:
                raise InputError(f"{source.name}: {error}") from error
            return
        with open_file(source) as file:
            file.check()
            try:
                yield tables.open_table(file, self._context)
            except (pa.ArrowException, OSError, UnicodeError) as error:
                if isinstance(error, InputError):  # A missing file is an OSError too.
                    raise
                kind, cause = str(source.table_format).title(), " ".join(str(error).split())
                raise InputError(f"{source.name}: not a readable {kind} file: {cause}") from error
