"""A layout says how one file is read. Its format's `Reader` knows what that takes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from fastwc.base.tuples import NamedTuple
from fastwc.errors import InputError, UsageError
from fastwc.inputs.formats import FORMATS, Format
from fastwc.inputs.read import blocks
from fastwc.inputs.records.binding import Binding, known_spelling, spellings
from fastwc.inputs.records.grammar import Grammar
from fastwc.inputs.records.hive import folder_columns
from fastwc.inputs.records.rejections import InvalidRecord, NoMatch
from fastwc.tokens.cuts import LIMIT
from fastwc.tokens.selectors import Selector, Slice
from fastwc.tokens.text import Bytes

if TYPE_CHECKING:
    from fastwc.inputs.context import ReadSpec
    from fastwc.inputs.records.batch import Batch
    from fastwc.inputs.storage.files import File

OnFault = Callable[[Exception, int, int], None]
WHOLE_RECORD = (Selector(),)


class Layout(NamedTuple):
    """A layout is settled from a file's head, so every task that reads the file has the same."""

    format: str  # the name of a row of `FORMATS`, or "" if the file holds no records
    columns: tuple[str, ...] = ()  # of its header, or of its first records
    has_all_columns: bool = False  # whether no record can have others
    dialect: Any = None  # what else its format's grammar must know, such as a delimiter
    preamble: int = 0  # the bytes of its title and header
    steps: tuple[tuple[Any, ...], ...] = ()  # those of the selectors, as `samples` settles them

    @property
    def row(self) -> Format:
        return FORMATS[self.format]

    @property
    def reader(self) -> Reader:
        return reader_of(self.format)

    @property
    def has_lines(self) -> bool:
        """Whether each record is one line."""
        return self.row.division == "lines"


@cache
def reader_of(format: str) -> Reader:
    reader: Reader = FORMATS[format].load_reader()(format)
    return reader


class Reader:
    """Reads plain text, whose records are its lines and have only numbered fields.

    The reader of every other format of text overrides what differs.
    """

    has_text_column = False  # whether its words are those of a column, and not of its lines
    joins_lines = False  # whether a format of lines may go on with a record in the next line

    def __init__(self, format: str) -> None:
        self.format = format

    def recognises(self, head: bytes, spec: ReadSpec) -> bool:
        """Whether a text with no telling name is plainly in this format."""
        return False

    def fixed_layout(self, name: str, spec: ReadSpec) -> Layout | None:
        """Return a file's layout if its text has no say in that."""
        return Layout(self.format)

    def layout(self, name: str, head: bytes, spec: ReadSpec) -> Layout:
        """Settle the layout of a file that has no fixed one."""
        raise NotImplementedError

    def describe(self, layout: Layout) -> str:
        """Say for `-v` how a file is read."""
        return layout.row.title

    def cut(
        self, name: str, layout: Layout, text: Iterable[bytes], spec: ReadSpec
    ) -> Iterator[Bytes]:
        """Recut all of a text into blocks of whole records."""
        return self.regroup(layout, blocks.from_pieces(text, spec.cuts, name), spec)

    def regroup(self, layout: Layout, lines: Iterator[Bytes], spec: ReadSpec) -> Iterator[Bytes]:
        """Do the same for blocks of whole lines, the first of which starts a record."""
        return lines

    def check_lines(self, name: str, layout: Layout, block: Bytes) -> None:
        """Refuse a block whose lines are to be picked, if a record may have several."""

    def _refuse_picking(self, name: str) -> None:
        raise UsageError(
            f"{name}: has a record on several lines, so `--grep` and `--exclude-lines` "
            "cannot pick its records; use `--where` 'COLUMN ~ RE'"
        )

    def list_bytes(self, block: Bytes, spec: ReadSpec) -> int:
        """Return the memory that a long block's lists may take, beyond some copies of its text."""
        return 0

    def edge(self, layout: Layout, file: File, position: int, spec: ReadSpec) -> int:
        """Move a chunk's edge to a line that starts a record, unless every line does."""
        return position

    def bind(self, name: str, layout: Layout, spec: ReadSpec) -> tuple[Grammar, Binding[Any]]:
        """Make the grammar that reads the spec's selectors, and say which column has each."""
        selectors = spec.all_selectors
        if spec.selection.implies_column:
            selectors[:1] = WHOLE_RECORD
        binding = Binding[Any]([_places(selector, layout) for selector in selectors])
        return self.grammar([key for key in binding.keys if isinstance(key, str)], spec), binding

    def grammar(self, names: list[str], spec: ReadSpec) -> Grammar:
        return Grammar()

    def all_columns(self, name: str, layout: Layout, spec: ReadSpec) -> tuple[Selector, ...]:
        """Return the selectors that read all of a record. A column with no name has its number."""
        return tuple(
            Selector(column, column) if column else Selector(str(number), None, ((number, number),))
            for number, column in enumerate(layout.columns, 1)
        )

    def prefix_of_names(self, layout: Layout) -> str:
        """Return what a key needs before it, to be the full name of a column."""
        return ""

    def columns_in(self, name: str, layout: Layout, head: bytes, spec: ReadSpec) -> list[Selector]:
        """Return a selector for each column that any record of a file's head has."""
        return [Selector(column, column) for column in layout.columns]

    def dicts(self, batch: Batch, spec: ReadSpec) -> Iterable[dict[str, Any]]:
        keys = [selector.text for selector in spec.selectors]
        return spec.scanner.records.dicts(batch, keys, [False] * len(keys))

    def with_columns(self, columns: tuple[str, ...], name: str, spec: ReadSpec) -> Layout:
        """Return the layout in which each record has these columns, or refuse another column."""
        known = [*columns, *folder_columns(name)]
        for selector in spec.all_selectors[spec.selection.implies_column :]:
            if selector.name is not None and not known_spelling(selector, known):
                has = ", ".join(known)
                raise InputError(
                    f"{name}: no record has the column '{selector.text}'; each has {has}"
                )
        return Layout(self.format, columns, has_all_columns=True)


def whole_records(
    lines: Iterable[Bytes], end_of_records: Callable[[bytes], int]
) -> Iterator[bytes]:
    """Hold back the last lines of each block, from where their record may go on in the next.

    A record that is past the limit of a line is cut off, and so is invalid.
    """
    held = b""
    for block in lines:
        text = held + block
        end = len(text) if len(held) > LIMIT else end_of_records(text)
        held = text[end:]
        if end:
            yield text[:end]
    if held:
        yield held


def _places(selector: Selector, layout: Layout) -> list[tuple[Any, Slice | None]]:
    if selector.name is None:
        return [(selector.fields, selector.characters)]
    spell = known_spelling if layout.has_all_columns else spellings
    return [*spell(selector, layout.columns)]


class BlockParser:
    """Parses blocks of one layout into a batch. An error names the file `name`."""

    def __init__(self, name: str, layout: Layout, spec: ReadSpec) -> None:
        scanner, quoted = spec.scanner.records, bool(spec.selection.quoted)
        self.grammar, self.binding = layout.reader.bind(name, layout, spec)
        self.grammar.other_keys = set() if spec.notes_other_keys else None
        self._parse, self._fill_fields = scanner.parser(self.grammar), None
        if field_lists := layout.has_lines and self.binding.field_lists:
            self._fill_fields = scanner.field_filler(field_lists, spec.selection.delimiter, quoted)

    def parse(self, block: Bytes, batch: Batch, on_fault: OnFault = lambda *_: None) -> int:
        """Refill the batch, and return how many lines `--parse` did not match.

        `on_fault` gets the error and the span of each invalid record.
        """
        unmatched = 0

        def by_grammar(start: int, end: int) -> None:
            nonlocal unmatched
            try:
                for row in self.grammar.rows(bytes(block[start:end])):
                    batch.add(start, row)
            except NoMatch:
                unmatched += 1
            except InvalidRecord as error:
                on_fault(error, start, end)

        batch.clear(len(self.binding.keys))
        try:
            passed_over = self._parse(block, batch, by_grammar) or 0
        finally:  # The records before a fault are still read.
            if self._fill_fields:
                self._fill_fields(block, batch)
        return unmatched + passed_over
