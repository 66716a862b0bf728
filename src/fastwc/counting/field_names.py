"""`--field a,b` names two columns, unless the input has one that is called `a,b`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from functools import partial

from fastwc.counting.backend import read_spec
from fastwc.counting.corpus import TEXTS, Corpus, Texts
from fastwc.counting.query import Query
from fastwc.errors import FastwcError
from fastwc.inputs.context import ReadContext, ReadSpec
from fastwc.inputs.read.chunks import FileRange
from fastwc.inputs.read.streams import Stream
from fastwc.inputs.records import detection
from fastwc.inputs.records.binding import known_spelling
from fastwc.inputs.records.grammar import HEAD_BYTES
from fastwc.inputs.records.hive import folder_columns
from fastwc.inputs.sources import Source, unbundled
from fastwc.tokens import selectors

# A function that gives the columns that one input has, when it is read in some way.
ColumnsOf = Callable[[ReadSpec], Collection[str]]


def settled(query: Query, corpus: Corpus) -> Query:
    """The first input that has either the one column or any of the others decides."""
    whole, names = query.rule.field_selector, selectors.split(query.rule.selector)
    if not names:
        return query
    apart = query.with_fields(names)
    for columns_of in _inputs(query, corpus):
        columns = _or_none(columns_of, query)
        is_column = bool(known_spelling(whole, columns))
        # Under another delimiter, the whole header `a,b` of CSV is one column.
        if is_column and len(columns) > 1:
            return query
        columns = _or_none(columns_of, apart)
        if any(known_spelling(name, columns) for name in names):
            break
        if is_column:
            return query
    return apart


def _inputs(query: Query, corpus: Corpus) -> Iterator[ColumnsOf]:
    if isinstance(corpus, Texts):
        yield partial(_text_columns, TEXTS, corpus.head())
    for source in unbundled(corpus.sources):
        if source.table_format:
            yield partial(_table_columns, source)
        else:
            head = Stream.of(source, query.selection).head(HEAD_BYTES)
            yield partial(_text_columns, source, head)


def _or_none(columns_of: ColumnsOf, query: Query) -> Collection[str]:
    """An input that cannot be read this way has no columns. The count itself will say why."""
    try:
        return columns_of(read_spec(query))
    except FastwcError:
        return ()


def _text_columns(source: Source, head: bytes, spec: ReadSpec) -> Collection[str]:
    return [*detection.of_text(source, head, spec).columns, *folder_columns(source.name)]


def _table_columns(source: Source, spec: ReadSpec) -> Collection[str]:
    from fastwc.inputs.records.arrow.parts import TablePart

    own = TablePart(FileRange(source, 0, source.size), ReadContext(spec)).columns
    return [*own, *folder_columns(source.name)]
